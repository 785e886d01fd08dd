#pragma once

#include <vector>

#include "cairn/core/pose.h"
#include "cairn/core/time.h"

namespace cairn {

/// Both vectors are in the IMU's own frame.
struct ImuSample {
  Stamp stamp{};
  Eigen::Vector3d angular_velocity = Eigen::Vector3d::Zero();  ///< Radians a second.
  Eigen::Vector3d acceleration = Eigen::Vector3d::Zero();      ///< m/s². At rest it points up, at 1 g.
};

/// Where wheel odometry puts the robot's base. It drifts, so only the motion between samples has meaning.
struct OdometrySample {
  Stamp stamp{};
  Pose odom_from_base = Pose::Identity();
};

struct MotionSamples {
  std::vector<ImuSample> imu;
  std::vector<OdometrySample> wheels;
};

}  // namespace cairn
