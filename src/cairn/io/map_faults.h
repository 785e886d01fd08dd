#pragma once

#include <string>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The first rule of docs/map-format.md that the map's numbers break, or an empty string.
std::string find_fault(const NeuralMap& map);

}  // namespace cairn
