#pragma once

#include "cairn/motion/preintegration.h"

namespace cairn {

/// A Kalman filter for an IMU's position, velocity and accelerometer bias, and for gravity, in the frame of
/// odometry. Tracking gives the orientation, which leaves the rest linear.
class InertialFilter {
 public:
  /// `force` is what the accelerometer reads.
  InertialFilter(const Pose& odom_from_imu, const Eigen::Vector3d& force);

  /// How far the IMU moves over `delta`, which starts now at `orientation`.
  [[nodiscard]] Eigen::Vector3d shift(const Eigen::Matrix3d& orientation, const ImuDelta& delta) const;

  void advance(const Eigen::Matrix3d& orientation, const ImuDelta& delta);
  void see_position(const Eigen::Vector3d& position);

  /// For a sensor with no scale: takes it that the speed stays within bounds, which is enough to find
  /// gravity.
  void assume_bounded_speed(double seconds);

  [[nodiscard]] Eigen::Vector3d gravity() const { return state_.segment<3>(kGravity); }
  [[nodiscard]] double gravity_variance() const { return covariance_.diagonal().segment<3>(kGravity).sum(); }
  [[nodiscard]] Eigen::Vector3d bias() const { return state_.segment<3>(kBias); }

 private:
  static constexpr int kPosition = 0, kVelocity = 3, kGravity = 6, kBias = 9;

  void see(int part, const Eigen::Vector3d& value, double variance);

  Eigen::Matrix<double, 12, 1> state_;
  Eigen::Matrix<double, 12, 12> covariance_;
};

}  // namespace cairn
