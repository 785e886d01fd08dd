#pragma once

#include <cstdint>
#include <vector>

#include "cairn/core/pose_edge.h"

namespace cairn {

/// How loop edges count. Odometry is always squared.
enum class LoopLoss : std::uint8_t {
  kSquared,
  kHuber,   ///< Convex, so the majority wins whatever the start.
  kCauchy,  ///< Lets go of the minority altogether.
};

/// Moves the poses at the ends of `edges`, which must be connected, to fit them. The lowest of those stays.
/// `log_scales` change too where edges have a scale variance.
void solve_poses(std::vector<Pose>& poses, std::vector<double>& log_scales,
                 const std::vector<const PoseEdge*>& edges, LoopLoss loss);

}  // namespace cairn
