#pragma once

#include "cairn/vision/landmark_map.h"

namespace cairn {

/// Bundle adjustment of the keyframes `moving` and all that they saw. Other keyframes that saw the same stay
/// where they are and hold them in place; if there are none, the first of `moving` does. Afterwards it drops
/// the measurements that do not fit, and sets each landmark's `range_error`.
void adjust_bundle(LandmarkMap& map, std::vector<KeyframeId> moving, int most_steps);

}  // namespace cairn
