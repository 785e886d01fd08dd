#pragma once

#include <optional>
#include <span>

#include "cairn/dense/depth_view.h"
#include "cairn/map/local_map.h"

namespace cairn {

/// Where a frame's depth lies on the map.
struct DepthPose {
  Pose odom_from_camera = Pose::Identity();  ///< When the depth was taken.

  /// For a twist in the camera's frame. It is zero along motions that the depth does not show, where the pose
  /// is that of a guess.
  Matrix6d information = Matrix6d::Zero();
  double overlap = 0;  ///< The share of the depth that lies on the map.
  double rms = 0;      ///< Of those points' distances to it, in metres.
};

/// Registers `points` to the field, and their outlines to those of `last`, the view that was mapped last.
/// Nothing if no guess, nor any start near the first, leads to a convincing fit.
std::optional<DepthPose> register_depth(const DepthGrid& grid, const LocalMap& map, const DepthView& last,
                                        const PointImage& points, std::span<const Pose> guesses);

}  // namespace cairn
