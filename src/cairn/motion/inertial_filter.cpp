#include "cairn/motion/inertial_filter.h"

#include <Eigen/LU>

namespace cairn {
namespace {

constexpr double kTrackingError = 0.01;  // Metres.

// One standard deviation for each of position, velocity, gravity and bias.
Eigen::Matrix<double, 12, 1> variances(const Eigen::RowVector4d& deviations) {
  return deviations.cwiseAbs2().replicate<3, 1>().reshaped();
}

}  // namespace

InertialFilter::InertialFilter(const Pose& odom_from_imu, const Eigen::Vector3d& force)
    : covariance_(variances({kTrackingError, 20, 3, 0.1}).asDiagonal()) {
  state_ << odom_from_imu.translation(), Eigen::Vector3d::Zero(),
      odom_from_imu.linear() * force.normalized() * -9.81, Eigen::Vector3d::Zero();
}

Eigen::Vector3d InertialFilter::shift(const Eigen::Matrix3d& orientation, const ImuDelta& delta) const {
  return (state_.segment<3>(kVelocity) + gravity() * delta.seconds / 2) * delta.seconds +
         orientation * (delta.shift - delta.shift_per_bias * bias());
}

void InertialFilter::advance(const Eigen::Matrix3d& orientation, const ImuDelta& delta) {
  const double t = delta.seconds;
  Eigen::Matrix<double, 12, 12> step = Eigen::Matrix<double, 12, 12>::Identity();
  step.block<6, 6>(kPosition, kVelocity).diagonal().setConstant(t);
  step.block<3, 3>(kPosition, kGravity).diagonal().setConstant(t * t / 2);
  step.block<3, 3>(kPosition, kBias) = -orientation * delta.shift_per_bias;
  step.block<3, 3>(kVelocity, kBias) = -orientation * delta.velocity_per_bias;
  state_ = step.lazyProduct(state_).eval();
  state_.segment<3>(kPosition) += orientation * delta.shift;
  state_.segment<3>(kVelocity) += orientation * delta.velocity;
  covariance_ = step.lazyProduct(covariance_).eval().lazyProduct(step.transpose()).eval();
  // After one second. Gravity wanders because the frame of odometry does.
  covariance_.diagonal() += t * variances({0.005, 0.03, 0.003, 0.002});
}

void InertialFilter::see_position(const Eigen::Vector3d& position) {
  see(kPosition, position, kTrackingError * kTrackingError);
}

void InertialFilter::assume_bounded_speed(double seconds) {
  see(kVelocity, Eigen::Vector3d::Zero(), 1 / seconds);
}

void InertialFilter::see(int part, const Eigen::Vector3d& value, double variance) {
  const Eigen::Matrix<double, 12, 3> shared = covariance_.middleCols<3>(part);
  const Eigen::Matrix3d spread = shared.middleRows<3>(part) + variance * Eigen::Matrix3d::Identity();
  const Eigen::Matrix<double, 12, 3> gain = shared.lazyProduct(spread.inverse().eval());
  state_ += gain.lazyProduct((value - state_.segment<3>(part)).eval());
  covariance_ -= gain.lazyProduct(shared.transpose());
  covariance_ = ((covariance_ + covariance_.transpose()) / 2).eval();
}

}  // namespace cairn
