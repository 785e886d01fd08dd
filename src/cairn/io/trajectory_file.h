#pragma once

#include <filesystem>
#include <string>

#include "cairn/core/pose.h"

namespace cairn {

struct TrajectoryFile {
  Trajectory poses;   ///< In the file's order, with rotations made orthonormal.
  bool timed = true;  ///< False for KITTI's format, whose poses all get the stamp 0.
};

/// Reads a TUM, KITTI or EuRoC trajectory, telling them apart by their columns; see docs/evaluation.md.
TrajectoryFile read_trajectory(const std::filesystem::path& path);

/// Lines of `time x y z qx qy qz qw`, with exact stamps and the shortest digits that keep each double.
std::string format_tum(const Trajectory& trajectory);

}  // namespace cairn
