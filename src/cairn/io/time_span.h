#pragma once

#include <algorithm>
#include <span>

#include "cairn/core/time.h"

namespace cairn {

/// The times from `first` to `last`; none at first.
struct TimeSpan {
  Stamp first = Stamp::max();
  Stamp last = Stamp::min();

  static TimeSpan of(std::span<const Stamp> stamps) {
    TimeSpan span;
    for (const Stamp stamp : stamps) span.include({stamp, stamp});
    return span;
  }

  void include(const TimeSpan& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }

  /// Whether the two overlap, or nearly so, as streams on one clock do.
  [[nodiscard]] bool meets(const TimeSpan& other) const {
    constexpr Stamp kSlack = std::chrono::seconds(1);
    return first <= other.last + kSlack && other.first <= last + kSlack;
  }
};

}  // namespace cairn
