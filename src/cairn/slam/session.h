#pragma once

#include <string>
#include <vector>

#include "cairn/slam/atlas.h"
#include "cairn/slam/outcome.h"
#include "cairn/slam/track.h"

namespace cairn {

/// What SLAM has gathered from one recording.
struct Session {
  struct Loop {
    std::size_t edge;
    std::string detector;
  };

  Atlas atlas;
  std::vector<TrackedFrame> frames{};
  std::vector<Loop> loops{};
  double tracking_seconds = 0;
  double mapping_seconds = 0;
  double loop_seconds = 0;
};

/// Applies all loops and picks the main piece: the loaded map's, or else the one with the most frames, whose
/// first pose becomes the origin.
Outcome conclude(Session session);

}  // namespace cairn
