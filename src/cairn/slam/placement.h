#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cairn/core/pose_edge.h"

namespace cairn {

/// What an estimator knows of a frame that it has just tracked. Poses are of the real, unrectified sensor.
struct Placement {
  std::size_t frame = 0;
  Stamp stamp{};
  std::string lost{};  ///< If odometry has no pose for it. The rest then means nothing.
  int run = 0;         ///< Frames of one run share `odom`.
  Pose odom_from_sensor = Pose::Identity();
  std::optional<KeyframeId> piece{};  ///< Named by its first keyframe. Unset where only odometry holds.
  Pose piece_from_sensor = Pose::Identity();
  Matrix6d covariance = Matrix6d::Identity();  ///< See Estimate.
  bool metric = true;
};

/// An estimator calls it once for each frame, before it maps that frame if it can.
using Announce = std::function<void(const Placement&)>;

}  // namespace cairn
