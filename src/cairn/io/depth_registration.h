#pragma once

#include <vector>

#include "cairn/core/camera.h"
#include "cairn/core/image.h"
#include "cairn/core/pose.h"

namespace cairn {

/// Redraws a depth image as the colour camera would have seen it.
class DepthRegistration {
 public:
  DepthRegistration(const Camera& depth, const Camera& colour, const Pose& colour_from_depth);

  /// The nearer surface hides the farther, and what only the colour camera sees stays 0.
  [[nodiscard]] DepthImage apply(const DepthImage& depth) const;

 private:
  Camera colour_;
  Eigen::Vector3f shift_;
  Eigen::Array2d magnification_;
  double longest_ray_ = 0;
  std::vector<Eigen::Vector3f>
      directions_;  ///< Of each depth pixel at a depth of 1, in the colour camera's axes.
};

}  // namespace cairn
