#pragma once

#include <Eigen/Geometry>
#include <cstdint>

#include "cairn/map/decoder.h"

namespace cairn {

using Feature = Eigen::Matrix<float, kFeatures, 1>;

/// The roughness of a point whose surface is not known yet, such as one on a lone scan line.
constexpr float kUnknownRoughness = 1;

/// One piece of surface. Its z axis points into free space.
struct NeuralPoint {
  Eigen::Quaternionf orientation = Eigen::Quaternionf::Identity();
  Feature feature = Feature::Zero();
  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  float roughness = kUnknownRoughness;  ///< Variance of measurements about its surface, in voxels squared.
  float stability = 0;                  ///< Grows with each scan that hits it, falls when seen through.
  std::uint32_t created = 0;            ///< Scans are numbered in the order they entered the map.
  std::uint32_t updated = 0;

  [[nodiscard]] Eigen::Vector3f normal() const {
    const Eigen::Quaternionf& q = orientation;
    return {2 * (q.x() * q.z() + q.w() * q.y()), 2 * (q.y() * q.z() - q.w() * q.x()),
            1 - 2 * (q.x() * q.x() + q.y() * q.y())};
  }

  [[nodiscard]] bool has_surface() const { return roughness < kUnknownRoughness; }
};

/// A rigid move of neural points, which carries their surfaces with them.
class PointMove {
 public:
  explicit PointMove(const Eigen::Isometry3d& b_from_a)
      : b_from_a_(b_from_a), turn_(Eigen::Quaterniond(b_from_a.linear()).cast<float>()) {}

  NeuralPoint operator()(NeuralPoint point) const {
    point.position = (b_from_a_ * point.position.cast<double>()).cast<float>();
    point.orientation = turn_ * point.orientation;
    return point;
  }

 private:
  Eigen::Isometry3d b_from_a_;
  Eigen::Quaternionf turn_;
};

}  // namespace cairn
