#pragma once

#include <deque>
#include <vector>

#include "cairn/core/motion_samples.h"

namespace cairn {

/// What an IMU measured from one moment to `stamp`, in its frame at the start, with gravity left in.
struct ImuDelta {
  Stamp stamp{};
  double seconds = 0;
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
  Eigen::Vector3d turn_sum = Eigen::Vector3d::Zero();  ///< Of the rates; unlike `turn`, it never wraps.
  Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
  Eigen::Vector3d shift = Eigen::Vector3d::Zero();

  /// What a constant acceleration along each of the IMU's axes would have added. They take out its bias.
  Eigen::Matrix3d velocity_per_bias = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d shift_per_bias = Eigen::Matrix3d::Zero();
};

/// The deltas at `from`, at each sample between, and at `to`. They end early at a gap, or with the samples.
std::vector<ImuDelta> preintegrate(const std::deque<ImuSample>& samples, const Eigen::Vector3d& gyro_bias,
                                   Stamp from, Stamp to);

}  // namespace cairn
