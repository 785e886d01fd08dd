#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cairn/core/time.h"

namespace cairn::bag {

/// Serialises values as ROS 1 or as CDR does.
struct Out {
  bool cdr = false;
  bool big_endian = false;
  std::string bytes{};

  template <typename... Values>
  Out& put(Values... values) {
    (append(&values, sizeof values), ...);
    return *this;
  }
  Out& u32(std::size_t value) { return put(static_cast<std::uint32_t>(value)); }
  Out& u64(std::size_t value) { return put(static_cast<std::uint64_t>(value)); }
  Out& raw(const std::string& more) {
    bytes += more;
    return *this;
  }
  Out& block(const std::string& data) { return u32(data.size()).raw(data); }
  Out& text(const std::string& words) { return block(cdr ? words + '\0' : words); }
  Out& time(Stamp stamp) { return u32(stamp.count() / 1'000'000'000).u32(stamp.count() % 1'000'000'000); }
  Out& header(Stamp stamp, const std::string& frame) {
    return (cdr ? *this : u32(0)).time(stamp).text(frame);
  }

 private:
  void append(const void* value, std::size_t size) {
    while (cdr && bytes.size() % size != 0) bytes += '\0';
    std::string stored(static_cast<const char*>(value), size);
    if (big_endian) std::ranges::reverse(stored);
    bytes += stored;
  }
};

struct Written {
  std::string topic;
  std::string type;  ///< As ROS 1 names it.
  Stamp recorded{};
  std::function<void(Out&)> write;
};
using Messages = std::vector<Written>;

struct Layout {
  enum Container : std::uint8_t { kRos1, kMcap, kSqlite };
  Container container = kMcap;
  std::string compression{};  ///< For SQLite, of each message.
  bool ros1_encoding = false;
  bool big_endian = false;
  std::size_t per_chunk = 3;  ///< 0: MCAP without chunks.
  bool crashed = false;       ///< As a recorder leaves it when it dies: no summary, and the last chunk open.

  [[nodiscard]] std::string ending() const {
    return container == kRos1 ? ".bag" : container == kMcap ? ".mcap" : ".db3";
  }
};

/// Writes the messages in the order given. Returns, except for SQLite, how many bytes hold all chunks up to
/// and including each message's.
std::vector<std::size_t> write_bag(const std::filesystem::path& path, const Messages& messages,
                                   const Layout& layout);

}  // namespace cairn::bag
