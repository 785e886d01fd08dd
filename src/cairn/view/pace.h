#pragma once

#include <algorithm>

#include "cairn/core/stopwatch.h"

namespace cairn {

/// Spaces out work for those who watch a job, so that it takes at most a twentieth of one core.
class Pace {
 public:
  explicit Pace(double least_seconds) : least_seconds_(least_seconds) {}

  [[nodiscard]] bool due() const { return since_.seconds() >= rest_seconds_; }

  template <typename Work>
  void run(const Work& work) {
    constexpr double kRestToWork = 19;
    since_.lap();
    work();
    rest_seconds_ = std::max(least_seconds_, kRestToWork * since_.lap());
  }

 private:
  double least_seconds_;
  double rest_seconds_ = 0;
  Stopwatch since_;
};

}  // namespace cairn
