#pragma once

#include <cstddef>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The piece that the sensor is in, thinned, in the world's frame of the latest Estimate.
struct Sketch {
  Trajectory path;  ///< With all loops so far applied. It ends at the latest tracked frame.

  /// Keyframes, all of one piece, with their neural points and colours, or else with landmarks. It has no
  /// edges, so it is fit to draw but not to save or query.
  NeuralMap map;
};

/// A running job, for those who watch it.
class Progress {
 public:
  virtual ~Progress() = default;

  /// Call it on any thread, or in `Observer::frame`, but not in `Observer::tracked`. It waits for the frame
  /// in hand, and holds up the next for a time that grows with its arguments and the number of keyframes, but
  /// not with the map's points. Once the last frame is done it gives nothing.
  [[nodiscard]] virtual Sketch sketch(std::size_t most_poses, std::size_t most_points) const = 0;
};

}  // namespace cairn
