#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cairn/map/neural_map.h"

namespace cairn {

/// A neural point as page/viewer.js reads it.
struct ShownPoint {
  static constexpr float kHeightStepsPerVoxel = 32;

  std::array<std::int16_t, 3> position;  ///< In steps from the sample's centre.
  std::int16_t height;                   ///< Above its keyframe, so that it follows slopes and storeys.
  std::array<std::int8_t, 4> normal;     ///< In 127ths; the last is padding.
};
static_assert(sizeof(ShownPoint) == 12);

/// Part of a map, in the world frame, made small enough to draw.
struct MapSample {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double step = 1;        ///< Metres.
  std::size_t total = 0;  ///< How many points it was chosen from.
  std::vector<ShownPoint> points;
};

/// At most `most_points`, taken evenly from the given keyframes.
MapSample sample_map(const NeuralMap& map, std::span<const KeyframeId> keyframes, std::size_t most_points);

}  // namespace cairn
