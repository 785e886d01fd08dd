#pragma once

#include <cstddef>

#include "cairn/slam/sketch.h"

namespace cairn {

/// A running job, for those who watch it.
class Progress {
 public:
  virtual ~Progress() = default;

  /// In the world's frame of the latest Estimate. Call it on any thread, or in `Observer::frame`, but not in
  /// `Observer::tracked`. It waits for the frame in hand, and holds up the next for a time that grows with
  /// its arguments and the number of keyframes, but not with the map's points. Once the last frame is done it
  /// gives nothing.
  [[nodiscard]] virtual Sketch sketch(std::size_t most_poses, std::size_t most_points) const = 0;
};

}  // namespace cairn
