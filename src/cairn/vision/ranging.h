#pragma once

#include "cairn/vision/view.h"

namespace cairn {

/// Adds the inverse depth at a measurement's ray, from the view's depth image or its right image, if either
/// has one there. `velocity` is the camera's, per second in its own frame, and `shutter` the seconds of
/// blur. `expected` is an inverse depth that is known already, which spares a search along the row.
void add_range(const View& view, const Twist& velocity, double shutter, std::optional<double> expected,
               Measurement& measurement);

}  // namespace cairn
