#pragma once

#include <vector>

#include "cairn/core/pose.h"

namespace cairn {

/// An estimated and a true pose of one moment, each in its own world frame.
struct PosePair {
  Pose estimate;
  Pose truth;
};

/// In order of time. Refuses, giving both time ranges, if fewer than two poses pair.
std::vector<PosePair> pair_by_time(Trajectory estimate, Trajectory truth);

/// Refuses unequal lengths.
std::vector<PosePair> pair_by_order(const Trajectory& estimate, const Trajectory& truth);

}  // namespace cairn
