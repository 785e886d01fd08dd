#pragma once

#include "cairn/vision/smear.h"
#include "cairn/vision/tracking.h"

namespace cairn {

/// A landmark that a view has found, on which smears can be tried.
class SmearProbe {
 public:
  /// Nothing if the keyframe of the landmark's look no longer has its image.
  static std::optional<SmearProbe> at(const LandmarkMap& map, const Sighting& sighting, const View& view,
                                      const Exposure& exposure);

  /// The correlation of look and view at a `level` of their pyramids, once each has been given the blur that
  /// only the other is said to have. Nothing if the look is then not found.
  [[nodiscard]] std::optional<float> likeness(const Smears& smears, int level) const;

  Smears speeds;         ///< The smears of one second.
  Eigen::Vector3d seen;  ///< In the camera's frame.

 private:
  SmearProbe() = default;

  const Pyramid* view_ = nullptr;
  std::shared_ptr<const Pyramid> look_;
  Eigen::Vector2f view_pixel_;
  Eigen::Vector2f look_pixel_;
  Eigen::Matrix2f warp_;
};

/// The pace near that of `fix` that best explains the view's blur. Only its pan and tilt are searched.
Twist fit_pace(const LandmarkMap& map, const View& view, const Fix& fix);

}  // namespace cairn
