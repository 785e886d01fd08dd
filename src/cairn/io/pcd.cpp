// The Point Cloud Library's PCD format, versions 0.5 to 0.7.

#include <lzf.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_formats.h"
#include "cairn/io/file.h"

namespace cairn {
namespace {

using Words = std::span<const std::string_view>;

// The words after `keyword`; none if the header has no such line.
Words entry(const CloudHeader& header, std::string_view keyword) {
  for (const auto& line : header.lines) {
    if (line.front() == keyword) return Words(line).subspan(1);
  }
  return {};
}

// POINTS rules, because some writers leave WIDTH and HEIGHT at 0.
std::size_t point_count(const CloudHeader& header) {
  const auto number = [&](std::string_view keyword, std::size_t otherwise) {
    const Words words = entry(header, keyword);
    return words.empty() ? otherwise : parse_count(words.front(), keyword);
  };
  if (entry(header, "POINTS").empty() && entry(header, "WIDTH").empty()) {
    throw InputError("its header has neither POINTS nor WIDTH");
  }
  const std::size_t points = number("POINTS", number("WIDTH", 0) * number("HEIGHT", 1));
  check_point_count(points);
  return points;
}

FieldType::Kind parse_kind(std::string_view word) {
  if (word == "F") return FieldType::kFloat;
  if (word == "U") return FieldType::kUnsigned;
  if (word == "I") return FieldType::kSigned;
  throw InputError("TYPE is '{}' in its header, but must be F, U or I", excerpt(word));
}

// Each field's `stride` is its own width in a point, in bytes or, for text, in columns.
std::vector<Field> parse_fields(const CloudHeader& header, bool text) {
  const Words names = entry(header, "FIELDS");
  const Words sizes = entry(header, "SIZE");
  const Words types = entry(header, "TYPE");
  const Words counts = entry(header, "COUNT");
  if (names.empty() || sizes.size() != names.size() || types.size() != names.size() ||
      (!counts.empty() && counts.size() != names.size())) {
    throw InputError("its header has {} FIELDS, but {} SIZE, {} TYPE and {} COUNT entries", names.size(),
                     sizes.size(), types.size(), counts.size());
  }
  std::vector<Field> fields;
  std::size_t offset = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const FieldType type{parse_kind(types[i]), parse_count(sizes[i], "SIZE")};
    const std::size_t width = (counts.empty() ? 1 : parse_count(counts[i], "COUNT")) * (text ? 1 : type.size);
    if (width > kMebibyte) throw InputError("field '{}' takes over 1 MiB a point", excerpt(names[i]));
    if (width > 0) fields.push_back({std::string(names[i]), type, offset, width});
    offset += width;
  }
  if (fields.empty()) throw InputError("every field in its header has a SIZE or COUNT of 0");
  return fields;
}

std::string_view decompress(std::string_view body, std::size_t expected, std::string& scratch) {
  // LZF's longest match turns 3 bytes into 264.
  constexpr std::size_t kBestRatio = 88;
  std::array<std::uint32_t, 2> sizes{};
  if (body.size() < sizeof(sizes)) throw InputError("cut short: its compressed data is missing");
  std::memcpy(sizes.data(), body.data(), sizeof(sizes));
  body.remove_prefix(sizeof(sizes));
  const auto [packed, unpacked] = sizes;
  if (packed > body.size()) {
    throw InputError("cut short: {} of its {} compressed bytes are there", body.size(), packed);
  }
  if (unpacked != expected) {
    throw InputError("its data unpacks to {} bytes, but the header's points need {}", unpacked, expected);
  }
  if (unpacked > kMaxFileBytes) throw InputError("it unpacks to over {} MiB", kMaxFileBytes / kMebibyte);
  if (unpacked <= packed * kBestRatio) {
    scratch.resize(unpacked);
    if (lzf_decompress(body.data(), packed, scratch.data(), unpacked) == unpacked) return scratch;
  }
  throw InputError("its compressed data is damaged");
}

}  // namespace

Cloud parse_pcd(std::string_view bytes, std::string& scratch) {
  const CloudHeader header = split_header(bytes, "DATA");
  const std::string encoding = lower_case(header.lines.back().back());
  const std::size_t points = point_count(header);
  if (points == 0) return {};
  std::vector<Field> fields = parse_fields(header, encoding == "ascii");
  const std::size_t step = fields.back().offset + fields.back().stride;

  if (encoding == "ascii") return parse_text_points(header.body, points, step, std::move(fields), scratch);
  if (encoding == "binary") {
    for (Field& field : fields) field.stride = step;
    return {.fields = std::move(fields), .data = header.body, .width = points};
  }
  if (encoding == "binary_compressed") {
    // Stored field by field: every x, then every y.
    for (Field& field : fields) field.offset *= points;
    return {.fields = std::move(fields),
            .data = decompress(header.body, points * step, scratch),
            .width = points};
  }
  throw InputError("DATA is '{}', but must be ascii, binary or binary_compressed", excerpt(encoding));
}

}  // namespace cairn
