#pragma once

#include "cairn/vision/view.h"

namespace cairn {

/// From 0 to 1: how much sharper a depth image is than the grey one, at a point in the camera's frame.
float depth_advantage(const Camera& camera, const Eigen::Vector3d& seen, const Twist& velocity,
                      double shutter);

/// Adds the inverse depth at a measurement's ray, from the view's depth image or its right image, if either
/// has one there. `velocity` is the camera's, per second in its own frame, and `shutter` the seconds of
/// blur. `expected` is an inverse depth that is known already, which spares a search along the row.
void add_range(const View& view, const Twist& velocity, double shutter, std::optional<double> expected,
               Measurement& measurement);

}  // namespace cairn
