#pragma once

#include <optional>

#include "cairn/deepvo/scale_fit.h"
#include "cairn/vision/landmark_map.h"

namespace cairn {

/// How far the landmarks just ahead lie below the camera, in the yardsticks' metres. Nothing if too few do.
std::optional<double> camera_height(const LandmarkMap& map, std::span<const Yardstick> yardsticks);

}  // namespace cairn
