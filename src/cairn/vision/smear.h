#pragma once

#include "cairn/vision/landmark_map.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Pixels by which a point in the camera's frame moves while the camera moves by a small `motion`.
Eigen::Vector2f image_motion(const Camera& camera, const Eigen::Vector3d& seen, const Twist& motion);

/// The lines along which a landmark is blurred, from end to end, in a view's pixels. Their signs mean
/// nothing.
struct Smears {
  Eigen::Vector2f view = Eigen::Vector2f::Zero();
  Eigen::Vector2f look = Eigen::Vector2f::Zero();

  [[nodiscard]] float longest() const { return std::max(view.norm(), look.norm()); }

  /// The smear that would make the look as blurred as the view, along the view's. Blurs add in squares.
  [[nodiscard]] Eigen::Vector2f excess() const;

  /// What uneven motion within both exposures adds to the covariance of a match.
  [[nodiscard]] Eigen::Matrix2f doubt() const;
};

/// The look's keyframe is taken to have been exposed for `shutter` seconds.
Smears smears_of(const LandmarkMap& map, const Look& look, const Eigen::Vector3d& position, const View& view,
                 const Exposure& exposure, double shutter);

}  // namespace cairn
