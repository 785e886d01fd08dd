#pragma once

#include <vector>

#include "cairn/core/pose.h"

namespace cairn {

/// How an IMU or wheels say that the sensor has moved since its last tracked pose.
struct Forecast {
  Pose last_from_next = Pose::Identity();
  bool has_shift = false;  ///< Otherwise only the turn is known.
  bool rolled = false;     ///< The shift is from wheels, which do not run away.

  /// From an IMU: the sensor's poses in the frame of the last, at each sample until a little after the next.
  /// They shift only if `path_has_shift`.
  Trajectory path{};
  bool path_has_shift = false;
};

/// The pose between the two around `stamp`, or the nearer end. `poses` must be in order, and not empty.
Pose pose_at(const Trajectory& poses, Stamp stamp);

}  // namespace cairn
