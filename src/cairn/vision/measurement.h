#pragma once

#include "cairn/core/median.h"
#include "cairn/core/pose.h"

namespace cairn {

/// Where a camera saw a point. Depth and disparity are one more number, so all rigs are treated alike.
struct Measurement {
  Eigen::Vector2f ray = Eigen::Vector2f::Zero();
  Eigen::Matrix2f weight = Eigen::Matrix2f::Zero();  ///< Turns an error of the ray into standard deviations.
  float row = 0;                                     ///< From -0.5 at the top of the image to 0.5.
  float inverse_depth = 0;
  float depth_weight = 0;  ///< 0 if there was none.
};

/// Where a camera was while it took an image.
struct Exposure {
  Pose camera_from_world = Pose::Identity();  ///< At the middle row.
  Twist sweep = Twist::Zero();  ///< Its motion from the first row to the last, in its own frame.
  Twist pace = Twist::Zero();   ///< Its motion per second while the shutter was open, which blurs the image.

  /// The homogeneous point (`point`, `w`) in the frame that the camera had at `row`.
  [[nodiscard]] Eigen::Vector3d see(const Eigen::Vector3d& point, double w, double row) const {
    const Eigen::Vector3d seen = camera_from_world.linear() * point + w * camera_from_world.translation();
    return seen - row * (w * sweep.head<3>() + sweep.tail<3>().cross(seen));
  }

  /// The reverse, for an ordinary point.
  [[nodiscard]] Eigen::Vector3d place(const Eigen::Vector3d& seen, double row) const {
    return camera_from_world.inverse() * (seen + row * (sweep.head<3>() + sweep.tail<3>().cross(seen)));
  }

  [[nodiscard]] Eigen::Vector3d centre() const { return camera_from_world.inverse().translation(); }
};

/// Squared standard deviations beyond which a ray or a depth is of something else.
constexpr double kOutlier = 9;

/// By how much to widen kernels and limits, given the misfits of all rays. Motion that the model lacks, such
/// as shake within an exposure, makes all of them larger than their patches suggest.
inline double roughness(std::vector<double> misfits) {
  constexpr double kUsualMedian = 0.7;
  return misfits.empty() ? 1 : std::clamp(median(std::move(misfits)) / kUsualMedian, 1.0, 8.0);
}

/// A measurement against a homogeneous point (`seen`, `w`) in the camera's frame, in standard deviations: two
/// rows for the ray, one for the depth.
class Reprojection {
 public:
  Reprojection(const Measurement& measurement, const Eigen::Vector3d& seen, double w) : seen_(seen), w_(w) {
    if (seen.z() < 1e-3 * std::abs(seen.x()) + 1e-3 * std::abs(seen.y()) + 1e-12) return;
    const double inverse = 1 / seen.z();
    const Eigen::Vector2d ray = seen.head<2>() * inverse;
    const Eigen::Matrix2d weight = measurement.weight.cast<double>();
    depth_weight = measurement.depth_weight;
    by_w = depth_weight * inverse;
    error << weight * (ray - measurement.ray.cast<double>()),
        measurement.depth_weight * (w * inverse - measurement.inverse_depth);
    by_point << weight * inverse, weight * ray * -inverse, 0, 0, -by_w * w * inverse;
  }

  [[nodiscard]] double ray_misfit() const { return error.head<2>().squaredNorm(); }
  [[nodiscard]] double depth_misfit() const { return error.z() * error.z(); }

  /// Scales the rows for Cauchy's loss, ray and depth apart, as depth alone goes wrong at edges. `kernel` is
  /// the misfit at which a weight is halved.
  void soften(double kernel) {
    const double ray = 1 / std::sqrt(1 + ray_misfit() / kernel);
    const Eigen::Vector3d scale(ray, ray, by_w == 0 ? 1 : 1 / std::sqrt(1 + depth_misfit() / kernel));
    error.array() *= scale.array();
    by_point.array().colwise() *= scale.array();
    by_w *= scale.z();
    depth_weight *= scale.z();
  }

  /// The derivative by a twist e in exp(e) * camera_from_world.
  [[nodiscard]] Eigen::Matrix<double, 3, 6> by_camera() const {
    Eigen::Matrix<double, 3, 6> derivative;
    derivative << by_point * w_, by_point.col(2) * seen_.y() - by_point.col(1) * seen_.z(),
        by_point.col(0) * seen_.z() - by_point.col(2) * seen_.x(),
        by_point.col(1) * seen_.x() - by_point.col(0) * seen_.y();
    return derivative;
  }

  Eigen::Vector3d error{100, 0, 0};  ///< A point behind the camera keeps these values.
  Eigen::Matrix3d by_point = Eigen::Matrix3d::Zero();
  double by_w = 0;  ///< Of the depth's row.
  double depth_weight = 0;

 private:
  Eigen::Vector3d seen_;
  double w_;
};

}  // namespace cairn
