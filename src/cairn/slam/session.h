#pragma once

#include <string>
#include <vector>

#include "cairn/slam/atlas.h"
#include "cairn/slam/pieces.h"
#include "cairn/slam/track.h"

namespace cairn {

/// What SLAM has gathered from one recording.
struct Session {
  Atlas atlas;
  std::vector<TrackedFrame> frames{};
  std::vector<FoundLoop> loops{};
  double tracking_seconds = 0;
  double mapping_seconds = 0;
  double loop_seconds = 0;
};

/// Applies all loops, and assembles the pieces.
Outcome conclude(Session session);

}  // namespace cairn
