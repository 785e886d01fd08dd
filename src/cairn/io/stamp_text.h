#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cairn/core/time.h"

namespace cairn {

struct TimeUnit {
  std::string_view name;
  double seconds = 1;
  int digits = 9;  ///< The unit is 10^digits ns.
};

constexpr std::array<TimeUnit, 4> kTimeUnits = {
    {{"s", 1, 9}, {"ms", 1e-3, 6}, {"µs", 1e-6, 3}, {"ns", 1e-9, 0}}};

/// A decimal number, with or without an exponent, rounded to the nanosecond. A double would lose 200 ns of a
/// present-day stamp. Nothing if it is no number or does not fit.
std::optional<Stamp> parse_stamp(std::string_view text, const TimeUnit& unit = kTimeUnits[0]);

/// `2011-09-26 13:02:25.964389445` or its ISO 8601 form with `T` and `Z`, as UTC.
std::optional<Stamp> parse_date(std::string_view text);

/// Seconds with nine decimals.
std::string format_stamp(Stamp stamp);

/// The median distance between neighbours; 0 for fewer than two values.
double median_step(std::span<const double> values);

/// The unit in which `values` are the Unix times of frames, if there is one.
std::optional<TimeUnit> date_unit(std::span<const double> values);

/// The unit of a series of frame times: from their size if they are Unix times, else from their spacing.
TimeUnit infer_unit(std::span<const double> values);

}  // namespace cairn
