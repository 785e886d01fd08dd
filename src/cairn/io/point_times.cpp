#include "cairn/io/point_times.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "cairn/core/text.h"
#include "cairn/io/stamp_text.h"

namespace cairn {
namespace {

// Seconds. The upper bound admits 2 Hz, but not times scaled to run from 0 to 1.
constexpr double kShortestSweep = 0.01;
constexpr double kLongestSweep = 0.6;
// Seconds between a stamp and its sweep. Under a 10 Hz period, so that it never reaches the next sweep.
constexpr double kLargestGap = 0.09;
constexpr double kWord = 0x1p32;

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double span() const { return high - low; }
};

// Infinite unless every value is finite.
Interval interval_of(const std::vector<double>& values) {
  Interval interval{values.front(), values.front()};
  for (const double value : values) {
    if (!std::isfinite(value)) return {0, std::numeric_limits<double>::infinity()};
    interval = {std::min(interval.low, value), std::max(interval.high, value)};
  }
  return interval;
}

// The upper part of a time in two fields, such as whole seconds: within a sweep it ticks once at most.
bool is_upper_part(const TimeField& field) {
  const Interval range = interval_of(field.values);
  const auto at_an_end = [&](double value) { return value == range.low || value == range.high; };
  return range.span() == 0 || (range.span() == 1 && std::ranges::all_of(field.values, at_an_end));
}

// One field, or two joined: each time is `base` in the upper field's unit plus a value in the lower one's.
struct Clock {
  std::string name;
  std::vector<double> values;
  double base = 0;
};

Clock join(const TimeField& lower, const TimeField* upper) {
  Clock clock{fmt::format("'{}'", excerpt(lower.name)), lower.values};
  if (upper == nullptr) return clock;
  clock.name = fmt::format("'{}' and {}", excerpt(upper->name), clock.name);
  clock.base = interval_of(upper->values).low;
  // If the upper part ticks, the lower one has just come close to the value at which it wraps.
  const double highest = interval_of(lower.values).high;
  const double wrap =
      highest < 1e9 ? std::pow(1e3, std::ceil(std::log10(std::max(highest, 1.0)) / 3)) : kWord;
  for (std::size_t i = 0; i < clock.values.size(); ++i)
    clock.values[i] += (upper->values[i] - clock.base) * wrap;
  return clock;
}

std::optional<TimeUnit> sweep_unit(const TimeField& field, Interval range) {
  // A float holds an absolute time in steps as long as a sweep, or longer.
  if (field.single_precision && range.span() < std::abs(range.high) * 0x1p-20) return std::nullopt;
  // GPS time is in seconds by definition, and spans minutes in a survey.
  const bool only_seconds = contains(lower_case(field.name), "gps");
  for (const TimeUnit& unit : kTimeUnits) {
    const double sweep = range.span() * unit.seconds;
    if (sweep >= kShortestSweep && sweep <= kLongestSweep) return unit;
    if (only_seconds) break;
  }
  return std::nullopt;
}

struct Start {
  double after_stamp = 0;  // Seconds from the stamp to the first point.
  std::string_view meaning;
};

// Of the readings of the first point's time, takes the one that puts the sweep nearest to the stamp.
Start find_start(double base, Interval range, double unit, Stamp stamp) {
  const double first = range.low * unit;
  const double absolute = first - to_seconds(stamp);
  std::vector<Start> readings;
  if (base == 0) readings.push_back({first, "relative to the frame's stamp"});
  for (const double base_unit : {0.0, 1.0, unit, kWord * unit}) {
    readings.push_back({absolute + base * base_unit, "absolute"});
  }
  const auto gap = [&](const Start& start) {
    return std::max({start.after_stamp, -start.after_stamp - range.span() * unit, 0.0});
  };
  const Start best = std::ranges::min(readings, {}, gap);
  if (gap(best) <= kLargestGap) return best;
  return {0, "on another clock than the frames, so each sweep is taken to start at its frame's stamp"};
}

}  // namespace

bool is_time_name(std::string_view name) {
  constexpr std::array<std::string_view, 12> kWords = {"t",       "ts",    "sec",     "secs",
                                                       "seconds", "msec",  "usec",    "usecs",
                                                       "nsec",    "nsecs", "nanosec", "nanoseconds"};
  const std::string lower = lower_case(name);
  if (contains(lower, "time") || contains(lower, "stamp")) return true;
  for (std::string_view rest = lower; !rest.empty();) {
    if (std::ranges::count(kWords, take_word(rest, "_")) > 0) return true;
  }
  return false;
}

std::vector<float> point_times(std::span<const TimeField> fields, Stamp stamp, Notes& notes) {
  std::string reason = fields.empty() ? "no point times" : "point times are all equal";
  const auto upper = std::ranges::find_if(fields, is_upper_part);
  for (const TimeField& field : fields) {
    if (is_upper_part(field)) continue;
    const Clock clock = join(field, upper == fields.end() ? nullptr : &*upper);
    const Interval range = interval_of(clock.values);
    const std::optional<TimeUnit> unit = sweep_unit(field, range);
    if (!unit) {
      reason = fmt::format("the times in {} cannot be those of one sweep", clock.name);
      continue;
    }
    const Start start = find_start(clock.base, range, unit->seconds, stamp);
    notes.add(fmt::format("point times: {} in {}, {}", clock.name, unit->name, start.meaning));
    std::vector<float> times(clock.values.size());
    std::ranges::transform(clock.values, times.begin(), [&](double value) {
      return static_cast<float>(start.after_stamp + (value - range.low) * unit->seconds);
    });
    return times;
  }
  notes.add(reason + ", so no deskewing");
  return {};
}

}  // namespace cairn
