#pragma once

#include "cairn/core/pose.h"

namespace cairn {

/// Two consecutive tracked poses in the frame of odometry, which sources learn from and are judged by.
struct TrackedStep {
  StampedPose from;
  StampedPose to;
  Pose steady;    ///< The step that keeping the velocity would have given.
  bool metric;    ///< Its length is in metres.
  bool observed;  ///< No part of it is just the prediction.

  [[nodiscard]] Pose motion() const { return from.world_from_sensor.inverse() * to.world_from_sensor; }
};

inline Eigen::Vector3d turn_of(const Eigen::Matrix3d& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

constexpr double kNoticeableTurn = 0.3 * kDegree;
constexpr double kNoticeableShift = 0.02;

}  // namespace cairn
