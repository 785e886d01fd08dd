#pragma once

#include "cairn/core/image.h"
#include "cairn/core/random.h"
#include "cairn/sim/camera_scenario.h"
#include "cairn/sim/tracer.h"

/// What a sensor makes of the exact light and depth.
namespace cairn::sim {

/// In sRGB. The channels of a pixel share their noise, so the grey image has as much.
ColourImage measure_colour(const Image<Sight>& exact, double noise, Random& random);

GreyImage grey_of(const ColourImage& colour);
DepthImage measure_depth(const Image<Sight>& exact, const CameraScenario& scenario, Random& random);

}  // namespace cairn::sim
