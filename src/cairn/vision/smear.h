#pragma once

#include "cairn/vision/landmark_map.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Pixels by which a point in the camera's frame moves while the camera moves by a small `motion`.
Eigen::Vector2f image_motion(const Camera& camera, const Eigen::Vector3d& seen, const Twist& motion);

/// The length of that in the middle of the image, for a scene at `depth`.
inline float middle_smear(const Camera& camera, double depth, const Twist& motion) {
  return image_motion(camera, {0, 0, depth}, motion).norm();
}

/// The lines along which a landmark is blurred, from end to end, in a view's pixels. Their signs mean
/// nothing.
struct Smears {
  Eigen::Vector2f view = Eigen::Vector2f::Zero();
  Eigen::Vector2f look = Eigen::Vector2f::Zero();

  [[nodiscard]] float longest() const { return std::max(view.norm(), look.norm()); }

  /// The least that must be added to each to make both equally blurred. Blurs add as covariances do.
  [[nodiscard]] Smears lacking() const;

  /// What uneven motion within both exposures adds to the covariance of a match.
  [[nodiscard]] Eigen::Matrix2f doubt() const;
};

/// The view and the look's keyframe are both taken to have been exposed for `shutter` seconds.
Smears smears_of(const LandmarkMap& map, const Look& look, const Eigen::Vector3d& position, const View& view,
                 const Exposure& exposure, double shutter);

}  // namespace cairn
