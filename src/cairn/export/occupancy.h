#pragma once

#include <span>
#include <string>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The map seen from above, in the greys that ROS map servers expect.
struct OccupancyGrid {
  static constexpr std::uint8_t kOccupied = 0, kUnknown = 205, kFree = 254;

  double resolution = 0;                                              ///< Metres a pixel.
  Eigen::Vector2d origin = Eigen::Vector2d::Zero();                   ///< The outer corner of pixel (0, 0).
  Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic> pixels;  ///< By x, then y.

  [[nodiscard]] Eigen::Array2i pixel_at(const Eigen::Vector2d& position) const {
    return ((position - origin) / resolution).array().floor().cast<int>();
  }
};

/// Occupied where a surface stands between the local ground and `robot_height` above it, otherwise free where
/// the ground was seen or the sensor passed. Throws InputError, as Mesher does, if there is no ground or the
/// grid would be absurd. `keyframes` is a whole piece of the map, in order.
OccupancyGrid occupancy_grid(const NeuralMap& map, std::span<const KeyframeId> keyframes, double resolution,
                             double robot_height);

std::string format_pgm(const OccupancyGrid& grid);

/// What Nav2's map server reads. `image` is relative to this file.
std::string format_map_yaml(const OccupancyGrid& grid, const std::string& image);

}  // namespace cairn
