#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The piece that the sensor is in, thinned.
struct Sketch {
  Trajectory path;  ///< With all loops so far applied. It ends at the latest tracked frame.

  /// Keyframes, all of one piece, with their neural points and colours, or else with landmarks. It has no
  /// edges, so it is fit to draw but not to save or query.
  NeuralMap map;
  KeyframeId piece = 0;  ///< See Placement.
};

struct SketchLimits {
  std::size_t poses = 0;
  std::size_t points = 0;

  /// Taking one in so many of `count` points keeps within the limit, from each of two sources.
  [[nodiscard]] std::size_t stride(std::size_t count) const;
};

/// Up to `most` poses, evenly from `frames` frames. `pose_of` gives nothing for those to leave out.
Trajectory sketch_path(std::size_t frames, std::size_t most,
                       const std::function<std::optional<StampedPose>(std::size_t)>& pose_of);

/// All the keyframes of `map`, with one in `stride` of their points.
NeuralMap thinned_map(const NeuralMap& map, std::size_t stride);

/// Drops the keyframes for which `inside` is false. A landmark must be seen by one keyframe, that stays.
void keep_keyframes(NeuralMap& map, const std::function<bool(KeyframeId)>& inside);

}  // namespace cairn
