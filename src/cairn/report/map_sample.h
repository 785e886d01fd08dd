#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cairn/map/neural_map.h"

namespace cairn {

/// A point as page/viewer.js reads it.
struct ShownPoint {
  static constexpr float kHeightStepsPerVoxel = 32;

  std::array<std::int16_t, 3> position;  ///< In steps from the sample's centre.
  std::int16_t height;                   ///< Above its keyframe, so that it follows slopes and storeys.
  std::array<std::int8_t, 4> normal;     ///< In 127ths; the last is padding.
};
static_assert(sizeof(ShownPoint) == 12);

/// Part of a map, upright and made small enough to draw.
struct MapSample {
  Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();  ///< From the world frame to one with z up.
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();    ///< After the turn.
  double step = 1;                                     ///< In the map's lengths, as is the unit.
  float unit = 0;                                      ///< The voxel, or what stands for it among landmarks.
  bool of_landmarks = false;                           ///< The map has no neural points.
  std::size_t total = 0;                               ///< How many points it was chosen from.
  std::size_t shown = 0;                               ///< How many were chosen.
  std::vector<ShownPoint> points;                      ///< A coloured neural point may give several.
  std::vector<Rgb> colours;                            ///< One for each of `points`, or none.

  [[nodiscard]] Eigen::Vector3d place(const Eigen::Vector3d& in_world) const {
    return turn * in_world - centre;
  }
};

/// At most `most_points`, taken evenly from the given keyframes, which are in order.
MapSample sample_map(const NeuralMap& map, std::span<const KeyframeId> keyframes, std::size_t most_points);

/// The same from all keyframes, which must be of one piece.
MapSample sample_map(const NeuralMap& map, std::size_t most_points);

}  // namespace cairn
