#pragma once

#include <Eigen/Geometry>
#include <numbers>
#include <vector>

#include "cairn/core/time.h"

namespace cairn {

/// A rigid transform, always named `b_from_a`.
using Pose = Eigen::Isometry3d;

/// A small motion: translation in metres, then a rotation vector in radians.
using Twist = Eigen::Matrix<double, 6, 1>;
using Matrix6d = Eigen::Matrix<double, 6, 6>;

constexpr double kDegree = std::numbers::pi / 180;

struct StampedPose {
  Stamp stamp{};
  Pose world_from_sensor = Pose::Identity();
};
using Trajectory = std::vector<StampedPose>;

/// The matrix of the cross product with `v`.
Eigen::Matrix3d hat(const Eigen::Vector3d& v);

/// The screw motion that follows `twist` for unit time, and its inverse.
Pose exp_se3(const Twist& twist);
Twist log_se3(const Pose& pose);

/// Carries a twist in frame a to frame b.
Matrix6d adjoint(const Pose& b_from_a);

/// Removes the rounding that long products leave in the rotation.
Pose orthonormalized(const Pose& pose);

double rotation_angle(const Pose& pose);

/// Whether two poses differ by less than `metres` and `radians`.
bool within(const Pose& a, const Pose& b, double metres, double radians);

/// The pose a `fraction` of the way from `a` to `b`.
Pose interpolate(const Pose& a, const Pose& b, double fraction);

}  // namespace cairn
