#pragma once

// The outer layer of a map file: its header, named zstd sections and checksums. See docs/map-format.md.

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace cairn {

static_assert(std::endian::native == std::endian::little, "map files are little-endian");

constexpr std::uint32_t kMapVersion = 1;

/// The limit on a whole file, and on each section once unpacked.
constexpr std::uint64_t kMostMapBytes = std::uint64_t{2} << 30;

class ContainerWriter {
 public:
  /// Up to `expected_bytes`, the file grows without being copied.
  explicit ContainerWriter(std::size_t expected_bytes);

  void begin_section(std::string_view name);
  void end_section();

  /// Takes `value` bit for bit as a `Stored`, so that a change of its size cannot alter the format unnoticed.
  template <typename Stored, typename Value>
  void field(const Value& value) {
    const auto stored = std::bit_cast<Stored>(value);
    bytes(&stored, sizeof stored);
  }

  void bytes(const void* data, std::size_t size);

  /// A count, then that many elements.
  void list(const auto& elements) {
    field<std::uint32_t>(static_cast<std::uint32_t>(elements.size()));
    bytes(elements.data(), elements.size() * sizeof(elements[0]));
  }

  /// Gives the bytes that follow an entropy code of their own.
  void flush() { compress(false); }

  std::string finish() &&;

 private:
  void compress(bool last);

  std::shared_ptr<ZSTD_CCtx_s> zstd_;
  std::string file_;
  std::string pending_;
  std::size_t section_start_ = 0;
  std::uint64_t section_size_ = 0;
};

/// Unpacks one section piece by piece. It views the file's bytes.
class SectionReader {
 public:
  SectionReader(std::string label, std::string_view packed, std::uint64_t size);

  template <typename Stored, typename Value>
  void field(Value& value) {
    Stored stored{};
    bytes(&stored, sizeof stored);
    value = std::bit_cast<Value>(stored);
  }

  void bytes(void* data, std::size_t size);

  /// A byte that must be 0 or 1.
  bool flag();

  void list(auto& elements) {
    std::uint32_t count = 0;
    field<std::uint32_t>(count);
    require(count * sizeof(elements[0]));
    elements.resize(count);
    bytes(elements.data(), count * sizeof(elements[0]));
  }

  [[nodiscard]] std::uint64_t remaining() const { return remaining_; }

  /// Refuses the file unless `size` more bytes are left. Call it before allocating for them.
  void require(std::uint64_t size) const;

  /// Refuses the file unless the section has been read to its end.
  void finish();

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::size_t unpack(void* data, std::size_t size);

  std::shared_ptr<ZSTD_DCtx_s> zstd_;
  std::string label_;
  std::string_view packed_;
  std::uint64_t remaining_;
  bool ended_ = false;
};

/// Checks a whole file and returns its sections: all of `names`, and any of `optional`.
/// Messages begin with `source`.
std::map<std::string_view, SectionReader> open_container(
    std::string_view file, const std::string& source, std::initializer_list<std::string_view> names,
    std::initializer_list<std::string_view> optional = {});

[[noreturn]] void refuse_damaged_map(std::string_view source, std::string_view cause);

}  // namespace cairn
