#pragma once

#include "cairn/core/frame.h"

namespace cairn {

/// Stereo pairs are matched at their size divided by this.
int stereo_reduction(const Camera& camera);

/// The depth of the left image, at the reduced size, by block matching. Empty if either image is.
DepthImage stereo_depth(const Rig& rig, const Frame& frame);

/// The standard deviation of that depth, over its square. Per metre.
float stereo_noise(const Rig& rig);

}  // namespace cairn
