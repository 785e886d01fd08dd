#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "cairn/core/error.h"

namespace cairn::bag {

enum class Encoding : std::uint8_t { kRos1, kCdr, kOther };

/// Reads values one after another, and refuses to pass the end. ROS 1 messages and the records of both
/// containers are packed and little-endian. CDR aligns each value to its size and names its byte order.
class Wire {
 public:
  explicit Wire(std::string_view bytes, Encoding encoding = Encoding::kRos1) : bytes_(bytes) {
    if (encoding == Encoding::kRos1) return;
    const std::string_view kind = take(4);
    if (kind[0] != 0 || (kind[1] != 0 && kind[1] != 1)) throw InputError("it is not in plain CDR");
    *this = Wire(bytes.substr(4));
    cdr_ = true;
    big_endian_ = kind[1] == 0;
  }

  [[nodiscard]] bool cdr() const { return cdr_; }
  [[nodiscard]] bool big_endian() const { return big_endian_; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t left() const { return bytes_.size() - position_; }

  std::string_view take(std::uint64_t size) {
    if (size > left()) throw InputError("it needs {} more bytes, but only {} are left", size, left());
    position_ += size;
    return bytes_.substr(position_ - size, size);
  }

  template <typename Value>
  Value get() {
    if (cdr_) take(-position_ % sizeof(Value));
    std::array<char, sizeof(Value)> stored;
    std::memcpy(stored.data(), take(sizeof(Value)).data(), sizeof(Value));
    if (big_endian_) std::ranges::reverse(stored);
    return std::bit_cast<Value>(stored);
  }

  std::uint8_t u8() { return get<std::uint8_t>(); }
  std::uint16_t u16() { return get<std::uint16_t>(); }
  std::uint32_t u32() { return get<std::uint32_t>(); }
  std::uint64_t u64() { return get<std::uint64_t>(); }
  double f64() { return get<double>(); }

  /// Bytes after their 32-bit count.
  std::string_view block() { return take(u32()); }

  std::string_view text() {
    const std::string_view stored = block();
    return stored.substr(0, stored.find('\0'));
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
  bool cdr_ = false;
  bool big_endian_ = false;
};

}  // namespace cairn::bag
