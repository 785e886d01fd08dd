#pragma once

#include <span>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The unit direction in the map that points up. For a LiDAR's map it is z. For a camera's, it is the normal
/// of the level surfaces of `keyframes`; with too few of those, it follows from cameras being held without
/// roll.
Eigen::Vector3d find_up(const NeuralMap& map, std::span<const KeyframeId> keyframes);

/// `up` has unit length. From straight down, the turn is about x, which keeps a LiDAR's forward.
Eigen::Quaterniond shortest_turn_to_z(const Eigen::Vector3d& up);

}  // namespace cairn
