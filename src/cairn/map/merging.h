#pragma once

#include <vector>

#include "cairn/map/neural_map.h"

namespace cairn {

/// Where the points of the `newer` keyframes lie on surface that the `older` ones already hold, keeps the
/// more stable of each pair. The two must have been brought into line by a loop.
void merge_passes(NeuralMap& map, const std::vector<KeyframeId>& newer, const std::vector<KeyframeId>& older);

}  // namespace cairn
