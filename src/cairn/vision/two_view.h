#pragma once

#include <span>

#include "cairn/vision/view.h"

namespace cairn {

/// One point in two images.
using RayPair = std::array<Measurement, 2>;

/// The pairs that descriptors suggest and patches confirm.
std::vector<RayPair> pair_views(const View& first, const View& second);

/// The second camera's pose in units of the scene's median depth, as second_from_first, for planar and
/// general scenes alike. None while there is too little parallax. A plane may give several, the likeliest
/// first.
std::vector<Pose> relative_poses(std::span<const RayPair> pairs);

}  // namespace cairn
