#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/scan.h"
#include "cairn/io/notes.h"

namespace cairn {

constexpr std::size_t kMaxCloudPoints = 20'000'000;

struct FieldType {
  enum Kind : std::uint8_t { kSigned, kUnsigned, kFloat };
  Kind kind = kFloat;
  std::size_t size = 4;  ///< Bytes.

  bool operator==(const FieldType&) const = default;
};

/// The value for column `c` of row `r` lies at byte `offset + r * row_step + c * stride`.
struct Field {
  std::string name;
  FieldType type;
  std::size_t offset = 0;
  std::size_t stride = 0;
  std::string_view own_data{};  ///< If set, the offset counts from here, and not in the cloud's data.
};

/// Typed fields in a block of bytes: what every cloud file or message comes down to.
struct Cloud {
  std::vector<Field> fields;
  std::string_view data;
  std::size_t width = 0;
  std::size_t height = 1;
  std::size_t row_step = 0;  ///< 0: rows follow one another without padding.
  bool big_endian = false;
};

/// Refuses more than `kMaxCloudPoints`. Readers call it before they allocate.
void check_point_count(std::size_t width, std::size_t height = 1);

/// The returns in `cloud`, with their times if it has usable ones. Checks every field that it reads against
/// the data's size. Its errors give the cause, and leave naming the source to the caller. `labels` are none,
/// or one for each of its points, returns or not.
Scan decode_cloud(const Cloud& cloud, Stamp stamp, Notes& notes, std::span<const ClassId> labels = {});

}  // namespace cairn
