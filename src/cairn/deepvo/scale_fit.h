#pragma once

#include <span>
#include <vector>

#include "cairn/core/pose_edge.h"

namespace cairn {

/// A stretch of path near a keyframe, whose length is known in metres and in the map's units.
struct Yardstick {
  KeyframeId keyframe;
  double metres;
  double units;
};

/// The metres in a unit at each of `keyframes`; 1 at those that `edges` do not reach. The edges are connected
/// and reach all `yardsticks`, of which there is at least one. The scale is constant if the network's error
/// explains their differences, and otherwise varies along the edges as slowly as it can.
std::vector<double> fit_scales(std::size_t keyframes, std::span<const PoseEdge> edges,
                               std::span<const Yardstick> yardsticks);

}  // namespace cairn
