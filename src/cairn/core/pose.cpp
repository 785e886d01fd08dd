#include "cairn/core/pose.h"

#include <cmath>

namespace cairn {
namespace {

// Maps a twist's linear part to its translation (Barfoot, State Estimation for Robotics, section 7.1).
Eigen::Matrix3d left_jacobian(const Eigen::Vector3d& rotation) {
  const double angle = rotation.norm();
  const Eigen::Matrix3d w = hat(rotation);
  const bool tiny = angle < 1e-4;
  const double a = tiny ? 0.5 : (1 - std::cos(angle)) / (angle * angle);
  const double b = tiny ? 1.0 / 6 : (angle - std::sin(angle)) / (angle * angle * angle);
  return Eigen::Matrix3d::Identity() + a * w + b * w * w;
}

}  // namespace

Eigen::Matrix3d hat(const Eigen::Vector3d& v) {
  Eigen::Matrix3d m;
  m << 0, -v.z(), v.y(), v.z(), 0, -v.x(), -v.y(), v.x(), 0;
  return m;
}

Pose exp_se3(const Twist& twist) {
  const Eigen::Vector3d rotation = twist.tail<3>();
  Pose pose(Eigen::AngleAxisd(rotation.norm(), rotation.normalized()));
  pose.translation() = left_jacobian(rotation) * twist.head<3>();
  return pose;
}

Twist log_se3(const Pose& pose) {
  const Eigen::AngleAxisd turn(pose.linear());
  const Eigen::Vector3d rotation = turn.angle() * turn.axis();
  Twist twist;
  twist << left_jacobian(rotation).inverse() * pose.translation(), rotation;
  return twist;
}

Matrix6d adjoint(const Pose& b_from_a) {
  const Eigen::Matrix3d rotation = b_from_a.linear();
  Matrix6d result;
  result << rotation, hat(b_from_a.translation()) * rotation, Eigen::Matrix3d::Zero(), rotation;
  return result;
}

Pose orthonormalized(const Pose& pose) {
  Pose result = pose;
  result.linear() = Eigen::Quaterniond(pose.linear()).normalized().toRotationMatrix();
  return result;
}

double rotation_angle(const Pose& pose) { return Eigen::AngleAxisd(pose.linear()).angle(); }

bool within(const Pose& a, const Pose& b, double metres, double radians) {
  return (a.translation() - b.translation()).norm() < metres && rotation_angle(a.inverse() * b) < radians;
}

Pose interpolate(const Pose& a, const Pose& b, double fraction) {
  return a * exp_se3(fraction * log_se3(a.inverse() * b));
}

}  // namespace cairn
