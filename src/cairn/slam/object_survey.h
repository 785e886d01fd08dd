#pragma once

#include "cairn/core/camera.h"
#include "cairn/core/run_log.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// The things that the last recording's keyframes in the main piece agree on, the most often seen first.
/// Each detection lies at the median depth of the landmarks in its box.
std::vector<ObjectLog> survey_objects(const NeuralMap& map, const Camera& camera);

}  // namespace cairn
