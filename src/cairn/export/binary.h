#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cairn {

static_assert(std::endian::native == std::endian::little, "Files hold numbers as they lie in memory.");

/// Appends the values' bytes, without padding.
template <typename... Values>
void append_bytes(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

/// With its dot, in lower case.
std::string file_ending(const std::filesystem::path& path);

/// What a file holds besides positions, and in which unit.
struct PointFields {
  bool coloured = false;
  bool labelled = false;
  bool metric = true;
};

// Each header's length does not depend on its counts, so it can be rewritten once they are known.

/// For points of three floats, then any colour as the bytes blue, green, red and 0, then any class in 32
/// bits.
std::string pcd_header(const PointFields& fields, std::uint32_t points);

/// For vertices of three floats, any colour as three bytes and any class in 16 bits, then faces of a byte
/// that counts their indices and those as 32-bit integers.
std::string ply_header(const PointFields& fields, std::size_t vertices,
                       std::optional<std::size_t> faces = {});

}  // namespace cairn
