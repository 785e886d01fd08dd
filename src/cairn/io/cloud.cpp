#include "cairn/io/cloud.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/point_times.h"

namespace cairn {
namespace {

static_assert(std::endian::native == std::endian::little);

// One field's values for all points, wherever they lie.
struct Column {
  const char* first = nullptr;
  std::size_t stride = 0;

  template <typename Value>
  [[nodiscard]] Value at(std::size_t index, bool swap = false) const {
    std::array<char, sizeof(Value)> bytes;
    std::memcpy(bytes.data(), first + index * stride, sizeof(Value));
    if (swap) std::ranges::reverse(bytes);
    return std::bit_cast<Value>(bytes);
  }
};

std::size_t row_step(const Cloud& cloud, const Field& field) {
  return std::max(cloud.row_step, cloud.width * field.stride);
}

std::string_view data_of(const Cloud& cloud, const Field& field) {
  return field.own_data.empty() ? cloud.data : field.own_data;
}

void check_bounds(const Cloud& cloud, const Field& field) {
  const std::size_t needed = field.offset + (cloud.height - 1) * row_step(cloud, field) +
                             (cloud.width - 1) * field.stride + field.type.size;
  if (needed > data_of(cloud, field).size()) {
    throw InputError("cut short: {} points need at least {} bytes of data, but there are {}",
                     cloud.width * cloud.height, needed, data_of(cloud, field).size());
  }
}

template <typename Stored, typename Value>
std::vector<Value> convert(const Cloud& cloud, const Field& field) {
  std::vector<Value> values(cloud.width * cloud.height);
  for (std::size_t row = 0; row < cloud.height; ++row) {
    const Column column{data_of(cloud, field).data() + field.offset + row * row_step(cloud, field),
                        field.stride};
    for (std::size_t i = 0; i < cloud.width; ++i) {
      values[row * cloud.width + i] = static_cast<Value>(column.at<Stored>(i, cloud.big_endian));
    }
  }
  return values;
}

template <typename Signed, typename Value>
std::vector<Value> convert_integer(const Cloud& cloud, const Field& field) {
  return field.type.kind == FieldType::kSigned ? convert<Signed, Value>(cloud, field)
                                               : convert<std::make_unsigned_t<Signed>, Value>(cloud, field);
}

template <typename Value>
std::vector<Value> read_values(const Cloud& cloud, const Field& field) {
  check_bounds(cloud, field);
  const auto [kind, size] = field.type;
  if (kind == FieldType::kFloat) {
    if (size == 4) return convert<float, Value>(cloud, field);
    if (size == 8) return convert<double, Value>(cloud, field);
  } else {
    if (size == 1) return convert_integer<std::int8_t, Value>(cloud, field);
    if (size == 2) return convert_integer<std::int16_t, Value>(cloud, field);
    if (size == 4) return convert_integer<std::int32_t, Value>(cloud, field);
    if (size == 8) return convert_integer<std::int64_t, Value>(cloud, field);
  }
  throw InputError("field '{}' has a size of {} bytes, which its type cannot have", excerpt(field.name),
                   size);
}

// A coordinate as floats: in place where it is stored so, and otherwise converted into `storage`.
Column coordinate(const Cloud& cloud, std::string_view name, std::vector<float>& storage) {
  const auto field = std::ranges::find(cloud.fields, name, [](const Field& f) { return lower_case(f.name); });
  if (field == cloud.fields.end()) throw InputError("it has no field '{}'; a cloud needs x, y and z", name);
  const bool padded = cloud.height > 1 && cloud.row_step > cloud.width * field->stride;
  if (field->type == FieldType{} && !cloud.big_endian && !padded) {
    check_bounds(cloud, *field);
    return {data_of(cloud, *field).data() + field->offset, field->stride};
  }
  storage = read_values<float>(cloud, *field);
  return {reinterpret_cast<const char*>(storage.data()), sizeof(float)};
}

// NaN fails both comparisons.
bool is_return(float x, float y, float z) {
  const float extent = std::abs(x) + std::abs(y) + std::abs(z);
  return extent > 0 && extent <= std::numeric_limits<float>::max();
}

}  // namespace

void check_point_count(std::size_t width, std::size_t height) {
  if (height > 0 && width > kMaxCloudPoints / height) {
    throw InputError("it declares {:.0f} points, over the limit of {} for a scan; is it a whole map?",
                     static_cast<double>(width) * static_cast<double>(height), kMaxCloudPoints);
  }
}

Scan decode_cloud(const Cloud& cloud, Stamp stamp, Notes& notes, std::span<const ClassId> labels) {
  check_point_count(cloud.width, cloud.height);
  Scan scan;
  scan.stamp = stamp;
  const std::size_t count = cloud.width * cloud.height;
  if (count == 0) return scan;

  std::array<std::vector<float>, 3> storage;
  const Column xs = coordinate(cloud, "x", storage[0]);
  const Column ys = coordinate(cloud, "y", storage[1]);
  const Column zs = coordinate(cloud, "z", storage[2]);
  std::vector<TimeField> clocks;
  for (const Field& field : cloud.fields) {
    if (clocks.size() < kMaxTimeFields && is_time_name(field.name)) {
      clocks.push_back({field.name, read_values<double>(cloud, field), field.type == FieldType{}});
    }
  }

  scan.points.resize(count);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = xs.at<float>(i);
    const auto y = ys.at<float>(i);
    const auto z = zs.at<float>(i);
    scan.points[kept] = {x, y, z};
    for (TimeField& clock : clocks) clock.values[kept] = clock.values[i];
    kept += is_return(x, y, z) ? 1 : 0;
  }
  scan.points.resize(kept);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (is_return(xs.at<float>(i), ys.at<float>(i), zs.at<float>(i))) scan.labels.push_back(labels[i]);
  }
  for (TimeField& clock : clocks) clock.values.resize(kept);
  if (kept > 0) scan.times = point_times(clocks, stamp, notes);
  return scan;
}

}  // namespace cairn
