#pragma once

#include <span>

#include "cairn/vision/view.h"

namespace cairn {

/// One point in two images.
struct RayPair {
  Measurement first;
  Measurement second;
  int keypoint;  ///< In the first.
};

/// The pairs that descriptors suggest and patches confirm.
std::vector<RayPair> pair_views(const View& first, const View& second);

/// The second camera's pose in units of the scene's median depth, as second_from_first, for planar and
/// general scenes alike. None while there is too little parallax. A plane may give several, the likeliest
/// first, unless `earlier` tells them apart: the pairs of the same first view with the views in between.
std::vector<Pose> relative_poses(std::span<const RayPair> pairs,
                                 std::span<const std::vector<RayPair>> earlier = {});

}  // namespace cairn
