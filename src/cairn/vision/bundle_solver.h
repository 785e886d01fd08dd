#pragma once

#include "cairn/vision/landmark_map.h"

namespace cairn {

/// The unknowns and measurements of one bundle adjustment.
struct Bundle {
  /// A landmark as a direction and an inverse range from a fixed spot. Errors stay nearly linear in these,
  /// even for points that are too far to show parallax.
  struct Point {
    LandmarkId id;
    Eigen::Vector3d origin;
    Eigen::Vector3d direction;
    double nearness;
    double usual_nearness;  ///< That of the scene.
    std::size_t first_term;
    std::size_t end_term;
    bool fixed;
    double nearness_error = 0;  ///< Given the poses.

    [[nodiscard]] Reprojection reproject(const LandmarkMap& map, KeyframeId keyframe,
                                         const Measurement& measurement) const;
  };

  struct Term {
    KeyframeId keyframe;
    int slot;
    const Measurement* measurement;
  };

  std::vector<KeyframeId> moving;  ///< In order.
  std::vector<Point> points{};
  std::vector<Term> terms{};  ///< Each point's are together, in the order of their keyframes.
  double roughness = 1;

  /// A keyframe's place in `moving`, or -1.
  [[nodiscard]] int slot_of(KeyframeId id) const;
};

/// Levenberg-Marquardt with the points eliminated. It moves the bundle's points, and the map's keyframes and
/// self-calibration. The map's links count too.
void solve_bundle(LandmarkMap& map, Bundle& bundle, int most_steps);

}  // namespace cairn
