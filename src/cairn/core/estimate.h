#pragma once

#include <cstddef>
#include <string>

#include "cairn/core/pose.h"

namespace cairn {

/// Where the sensor is, by all that was known when a frame had just been tracked. If a base was asked for,
/// "sensor" means that base, as it does in the trajectory.
struct Estimate {
  std::size_t frame = 0;
  Stamp stamp{};
  std::string lost{};  ///< The reason, or empty. A lost frame repeats the last poses.

  /// It jumps when a loop closes. The world is a loaded map's frame, or else starts at the first pose.
  Pose world_from_sensor = Pose::Identity();

  /// It never jumps: after a loss it goes on from where it was.
  Pose odom_from_sensor = Pose::Identity();

  /// Of the error e in pose * exp(e), against the map nearby. It does not grow with drift.
  Matrix6d covariance = Matrix6d::Identity();

  bool placed = true;  ///< False while the place in a loaded map is not known. Only the odometry then holds.
  bool metric = true;  ///< False for one camera, whose unit of length is its own.
};

}  // namespace cairn
