#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace cairn {

struct NeuralMap;

struct ExportOptions {
  std::optional<double> resolution{};  ///< Metres. Unset: half a voxel, or for a grid a third.
  double robot_height = 1.5;           ///< Metres. Only a grid uses it.

  /// In the map's frame. The output is turned so that this is its z. Unset: no turn, except that a grid or a
  /// .glb of a camera's map is set upright.
  std::optional<std::array<double, 3>> up{};

  std::function<NeuralMap()> open_map{};  ///< If set, the map's file is only its name.
};

struct Exported {
  std::string contents;                             ///< What was written, in words.
  double resolution = 0;                            ///< 0 for landmarks.
  std::size_t keyframes_left_out = 0;               ///< Those of pieces that never met the first.
  std::optional<std::array<double, 3>> found_up{};  ///< What a camera's map was set upright by.
};

/// Writes a saved map as a mesh (.ply, .glb), a cloud (.pcd, .las) or an occupancy grid (.yaml and .pgm), by
/// the ending of `output`. A map of landmarks alone gives only clouds, .ply among them.
/// Throws InputError, and then leaves earlier files as they were.
Exported export_map(const std::filesystem::path& map_file, const std::filesystem::path& output,
                    const ExportOptions& options = {});

}  // namespace cairn
