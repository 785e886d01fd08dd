#pragma once

#include <string>
#include <vector>

#include "cairn/slam/outcome.h"

namespace cairn {

/// An input frame after all corrections, in the frame of its own piece.
struct PlacedFrame {
  FrameLog log;  ///< Its poses are filled in by `assemble`.
  KeyframeId keyframe = 0;
  int run = 0;  ///< Frames of one run of odometry share `odom`.
  Pose world_from_sensor = Pose::Identity();
  Pose odom_from_sensor = Pose::Identity();
};

struct FoundLoop {
  std::size_t edge;
  std::string detector;
};

/// Picks the main piece: that of the first `loaded` keyframes, if any, or else the one with the most frames,
/// whose first pose becomes the origin. The map is renumbered so that this piece leads.
Outcome assemble(NeuralMap map, std::size_t loaded, const std::vector<PlacedFrame>& frames,
                 const std::vector<FoundLoop>& loops);

}  // namespace cairn
