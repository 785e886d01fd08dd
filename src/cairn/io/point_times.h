#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Later fields that are named like times are ignored.
constexpr std::size_t kMaxTimeFields = 4;

/// A field that may hold point times, as stored, with one value for each return.
struct TimeField {
  std::string name;
  std::vector<double> values;
  bool single_precision = false;
};

bool is_time_name(std::string_view name);

/// Seconds after `stamp` for each point, or nothing if no field describes a sweep. `notes` says which.
std::vector<float> point_times(std::span<const TimeField> fields, Stamp stamp, Notes& notes);

}  // namespace cairn
