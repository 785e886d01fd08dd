#pragma once

#include <span>

#include "cairn/vision/view.h"

namespace cairn {

/// One point in two images.
using RayPair = std::array<Measurement, 2>;

/// The pairs that descriptors suggest and patches confirm.
std::vector<RayPair> pair_views(const View& first, const View& second);

/// The second camera's pose in units of the scene's median depth, as second_from_first, for planar and
/// general scenes alike. Nothing while the camera has only turned, or while two motions explain the pairs,
/// as on a plane, unless it `may_guess` between them.
std::optional<Pose> relative_pose(std::span<const RayPair> pairs, bool may_guess);

}  // namespace cairn
