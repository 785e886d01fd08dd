#include "cairn/io/stamp_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <vector>

#include "cairn/core/median.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

// Of one step and one gap, the step is the typical one.
double lower_median(std::vector<double> values) {
  return values.empty() ? 0 : median(std::move(values), std::ranges::greater());
}

}  // namespace

std::optional<Stamp> parse_stamp(std::string_view text, const TimeUnit& unit) {
  // Half of what 64 bits hold, so that the difference of any two stamps fits too.
  constexpr double kMaxSeconds = 4.6e9;
  const auto rough = parse_number<double>(text);
  if (!rough || !std::isfinite(*rough) || std::abs(*rough) * unit.seconds > kMaxSeconds) return std::nullopt;
  if (*rough == 0) return Stamp{};

  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(text.substr(0, text.find_first_of("eE")));
  const auto exponent = digits.size() < text.size() ? parse_number<int>(text.substr(digits.size() + 1)) : 0;
  if (!exponent) return std::nullopt;
  // How many of the digits stand for whole nanoseconds.
  const auto whole =
      static_cast<std::int64_t>(std::min(digits.find('.'), digits.size())) + *exponent + unit.digits;
  std::erase(digits, '.');
  const auto digit = [&](std::int64_t i) {
    return i >= 0 && i < std::ssize(digits) ? digits[static_cast<std::size_t>(i)] - '0' : 0;
  };
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < whole; ++i) count = count * 10 + digit(i);
  if (digit(whole) >= 5) ++count;
  return Stamp(*rough < 0 ? -count : count);
}

std::optional<Stamp> parse_date(std::string_view text) {
  std::string date(text.substr(0, text.size() - (text.ends_with('Z') ? 1 : 0)));
  std::ranges::replace(date, 'T', ' ');
  std::tm parts{};
  const char* seconds_text = ::strptime(date.c_str(), "%Y-%m-%d %H:%M:", &parts);
  if (seconds_text == nullptr) return std::nullopt;
  const std::optional<Stamp> minute = parse_stamp(std::to_string(::timegm(&parts)));
  const std::optional<Stamp> seconds = parse_stamp(seconds_text);
  if (!minute || !seconds || *seconds < Stamp{} || *seconds >= std::chrono::seconds(61)) return std::nullopt;
  return *minute + *seconds;
}

std::string format_stamp(Stamp stamp) {
  const std::int64_t count = std::abs(stamp.count());
  return fmt::format("{}{}.{:09}", stamp < Stamp{} ? "-" : "", count / std::nano::den,
                     count % std::nano::den);
}

double median_step(std::span<const double> values) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) steps.push_back(std::abs(values[i] - values[i - 1]));
  return lower_median(std::move(steps));
}

std::optional<TimeUnit> date_unit(std::span<const double> values) {
  constexpr double kYear2000 = 946'684'800;
  constexpr double kYear2100 = 4'102'444'800;
  constexpr double kHour = 3600;
  const double typical = lower_median({values.begin(), values.end()});
  const double step = median_step(values);
  for (const TimeUnit& unit : kTimeUnits) {
    const double seconds = typical * unit.seconds;
    if (seconds >= kYear2000 && seconds < kYear2100 && step * unit.seconds < kHour) return unit;
  }
  return std::nullopt;
}

TimeUnit infer_unit(std::span<const double> values) {
  // The typical step, in s, ms and µs, from which the next finer unit is the likelier reading.
  constexpr std::array<double, 3> kLongestStep = {20, 2e4, 2e6};
  if (const std::optional<TimeUnit> unit = date_unit(values)) return *unit;
  if (std::ranges::any_of(values, [](double value) { return value != std::floor(value); }))
    return kTimeUnits[0];
  const double step = median_step(values);
  std::size_t unit = 0;
  while (unit < kLongestStep.size() && step >= kLongestStep[unit]) ++unit;
  return kTimeUnits[unit];
}

}  // namespace cairn
