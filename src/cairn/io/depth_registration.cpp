#include "cairn/io/depth_registration.h"

#include <algorithm>
#include <cmath>

namespace cairn {

DepthRegistration::DepthRegistration(const Camera& depth, const Camera& colour, const Pose& colour_from_depth)
    : colour_(colour),
      shift_(colour_from_depth.translation().cast<float>()),
      magnification_(colour.focal.array() / depth.focal.array()) {
  for (int y = 0; y < depth.height; ++y) {
    for (int x = 0; x < depth.width; ++x) {
      const Eigen::Vector3d direction = depth.ray({x, y}).homogeneous();
      directions_.emplace_back((colour_from_depth.linear() * direction).cast<float>());
    }
  }
  // Beyond the field of view, distortion may fold a point back into the image.
  constexpr int kSteps = 32;
  for (int row = 0; row <= kSteps; ++row) {
    for (int column = 0; column <= kSteps; ++column) {
      const Eigen::Vector2d pixel(1.0 * colour.width * column / kSteps, 1.0 * colour.height * row / kSteps);
      longest_ray_ = std::fmax(longest_ray_, 1.05 * colour.ray(pixel).norm());
    }
  }
}

DepthImage DepthRegistration::apply(const DepthImage& depth) const {
  // Footprints overlap a little, or slanted surfaces would show cracks.
  constexpr double kHalfFootprint = 0.55;
  constexpr double kLargestFootprint = 16;
  const bool distorted = colour_.distorted();
  const Eigen::Array2d last(colour_.width - 1, colour_.height - 1);
  DepthImage result(colour_.width, colour_.height);
  for (std::size_t i = 0; i < directions_.size(); ++i) {
    if (depth.pixels[i] == 0) continue;
    const Eigen::Vector3f point = directions_[i] * depth.pixels[i] + shift_;
    const Eigen::Vector2d ray = point.hnormalized().cast<double>();
    if (!(point.z() > 0 && ray.squaredNorm() < longest_ray_ * longest_ray_)) continue;
    const Eigen::Array2d pixel =
        distorted ? colour_.pixel(ray) : Eigen::Vector2d(ray.cwiseProduct(colour_.focal) + colour_.centre);
    const Eigen::Array2d half =
        (magnification_ * (kHalfFootprint * depth.pixels[i] / point.z())).min(kLargestFootprint);
    const Eigen::Array2d low = (pixel - half).max(0.0);
    const Eigen::Array2d high = (pixel + half).min(last);
    if (!(low <= high).all()) continue;
    for (auto y = static_cast<int>(std::ceil(low.y())); y <= high.y(); ++y) {
      for (auto x = static_cast<int>(std::ceil(low.x())); x <= high.x(); ++x) {
        float& nearest = result.row(y)[x];
        if (nearest == 0 || point.z() < nearest) nearest = point.z();
      }
    }
  }
  return result;
}

}  // namespace cairn
