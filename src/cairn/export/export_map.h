#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

namespace cairn {

struct ExportOptions {
  std::optional<double> resolution{};  ///< Metres. Unset: half a voxel, or for a grid a third.
  double robot_height = 1.5;           ///< Metres. Only a grid uses it.
  std::array<double, 3> up{0, 0, 1};   ///< In the map's frame. The output is turned so that this is its z.
};

struct Exported {
  std::string contents;  ///< What was written, in words.
  double resolution = 0;
  std::size_t keyframes_left_out = 0;  ///< Those of pieces that never met the first.
};

/// Writes a saved map as a mesh (.ply, .glb), a cloud (.pcd, .las) or an occupancy grid (.yaml and .pgm), by
/// the ending of `output`. Throws InputError, and then leaves earlier files as they were.
Exported export_map(const std::filesystem::path& map_file, const std::filesystem::path& output,
                    const ExportOptions& options = {});

}  // namespace cairn
