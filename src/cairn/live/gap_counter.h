#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "cairn/core/median.h"
#include "cairn/core/time.h"

namespace cairn::live {

/// Estimates from a steady sensor's stamps how many of its messages never came. DDS does not tell.
class GapCounter {
 public:
  /// Takes each stamp in turn, and returns the number missing since the last.
  std::size_t missing_before(Stamp stamp) {
    if (last_ && stamp <= *last_ && *last_ - stamp < kLongestGap) return 0;
    const std::optional<Stamp> last = std::exchange(last_, stamp);
    if (!last || std::chrono::abs(stamp - *last) >= kLongestGap) return 0;
    const double gap = to_seconds(stamp - *last);
    const double periods = gaps_.size() < kFewestGaps ? 1 : gap / std::max(median(gaps_), kShortestPeriod);
    if (gaps_.size() == kMostGaps) gaps_.erase(gaps_.begin());
    gaps_.push_back(gap);
    return static_cast<std::size_t>(std::max(std::lround(periods), 1L) - 1);
  }

 private:
  static constexpr Stamp kLongestGap = std::chrono::seconds(5);  // More is a pause, or a jump of the clock.
  static constexpr double kShortestPeriod = 1e-3;
  static constexpr std::size_t kFewestGaps = 3;
  static constexpr std::size_t kMostGaps = 31;

  std::optional<Stamp> last_;
  std::vector<double> gaps_;
};

}  // namespace cairn::live
