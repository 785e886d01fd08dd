#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "cairn/io/file.h"

namespace cairn::bag {

/// The limit on a message, a record of an index, and a compressed chunk, both packed and unpacked.
constexpr std::size_t kMaxMessageBytes = 512 * kMebibyte;

/// A view that keeps its buffer alive.
struct Bytes {
  std::shared_ptr<char[]> buffer;
  std::string_view view;

  /// Uninitialised, so only what is written takes memory. Refuses more than `kMaxMessageBytes`.
  static Bytes allocate(std::uint64_t size);
};

/// Bytes to be read in any order: a file, or an unpacked chunk. A read past the end gives what there is.
class Source {
 public:
  explicit Source(const std::filesystem::path& path);
  explicit Source(Bytes bytes) : size_(bytes.view.size()), window_(std::move(bytes)) {}
  ~Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  [[nodiscard]] std::uint64_t size() const { return size_; }

  /// A small read from a file fetches a little more, which the next one is likely to want.
  Bytes read(std::uint64_t offset, std::uint64_t size);

 private:
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  std::uint64_t window_offset_ = 0;
  Bytes window_;
};

}  // namespace cairn::bag
