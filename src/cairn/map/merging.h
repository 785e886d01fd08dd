#pragma once

#include <vector>

#include "cairn/map/neural_map.h"

namespace cairn {

/// Where the points of the `newer` keyframes lie on surface that the `older` ones already hold, keeps the
/// more stable of each pair. The two must have been brought into line by a loop.
void merge_passes(NeuralMap& map, const std::vector<KeyframeId>& newer, const std::vector<KeyframeId>& older);

/// The same for a whole map whose poses are final, wherever two passes of one piece overlap.
void merge_all_passes(NeuralMap& map);

}  // namespace cairn
