#pragma once

#include "cairn/core/pose.h"
#include "cairn/core/scan.h"

namespace cairn {

/// How the sensor moves during one sweep, about its pose at time 0 and in that pose's frame.
struct SweepMotion {
  Twist velocity = Twist::Zero();
  Twist acceleration = Twist::Zero();

  [[nodiscard]] Pose pose_at(double time) const {
    return exp_se3(time * (velocity + time / 2 * acceleration));
  }
};

/// Moves points to the sensor's frame at time 0. It is SweepMotion::pose_at as a series, good to 0.2 mm at 10
/// m for a turn of 15 degrees.
class Deskewer {
 public:
  explicit Deskewer(const SweepMotion& motion)
      : velocity_(motion.velocity.cast<float>()), half_acceleration_(motion.acceleration.cast<float>() / 2) {}

  Eigen::Vector3f operator()(const Eigen::Vector3f& point, float time) const {
    const Eigen::Matrix<float, 6, 1> twist = time * (velocity_ + time * half_acceleration_);
    const Eigen::Vector3f turn = twist.tail<3>();
    const Eigen::Vector3f first = twist.head<3>() + turn.cross(point);
    const Eigen::Vector3f second = turn.cross(first);
    return point + first + (0.5F - turn.squaredNorm() / 24) * second + turn.cross(second) / 6;
  }

  Eigen::Vector3f operator()(const Scan& scan, std::size_t i) const {
    return scan.times.empty() ? scan.points[i] : (*this)(scan.points[i], scan.times[i]);
  }

 private:
  Eigen::Matrix<float, 6, 1> velocity_;
  Eigen::Matrix<float, 6, 1> half_acceleration_;
};

inline Points deskewed(const Scan& scan, const SweepMotion& motion) {
  const Deskewer deskew(motion);
  Points points(scan.points.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = deskew(scan, i);
  return points;
}

}  // namespace cairn
