#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "cairn/bag/source.h"
#include "cairn/core/time.h"

namespace cairn::bag {

/// Where a message lies.
struct Entry {
  Stamp recorded{};
  std::uint32_t channel = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

struct ChunkContents {
  std::shared_ptr<Source> source;  ///< The file itself, unless the chunk had to be unpacked.
  std::vector<Entry> entries;
  std::size_t memory = 0;  ///< Bytes.
};

/// The chunks used last. Each topic is read by a cursor of its own, because converters often write one topic
/// after another. Where topics are interleaved instead, this saves unpacking a chunk once for each.
class ChunkCache {
 public:
  using Key = std::pair<const void*, std::uint64_t>;  ///< A file, and a position in it.

  std::shared_ptr<const ChunkContents> find(const Key& key) {
    const auto found = std::ranges::find(recent_, key, &Item::first);
    if (found == recent_.end()) return nullptr;
    recent_.splice(recent_.begin(), recent_, found);
    return found->second;
  }

  void add(const Key& key, const std::shared_ptr<const ChunkContents>& contents) {
    recent_.emplace_front(key, contents);
    memory_ += contents->memory;
    while (recent_.size() > kMostChunks || (memory_ > kBudget && recent_.size() > kFewestChunks)) {
      memory_ -= recent_.back().second->memory;
      recent_.pop_back();
    }
  }

 private:
  using Item = std::pair<Key, std::shared_ptr<const ChunkContents>>;
  static constexpr std::size_t kBudget = 32 * kMebibyte;
  static constexpr std::size_t kFewestChunks = 2;
  static constexpr std::size_t kMostChunks = 64;

  std::list<Item> recent_;
  std::size_t memory_ = 0;
};

}  // namespace cairn::bag
