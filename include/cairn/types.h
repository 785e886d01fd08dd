#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cairn/error.h"

// The public headers need only the standard library, so a program's own Eigen and vector flags cannot clash
// with Cairn's.

namespace cairn::api {

/// Since any epoch.
using Time = std::chrono::nanoseconds;

/// A 4 by 4 rigid transform in metres, row by row.
using Pose = std::array<double, 16>;
using Vector = std::array<double, 3>;

struct FramePose {
  std::size_t frame = 0;  ///< Input frames count from 0.
  Time time{};
  Pose world_from_sensor{};
};

/// Where the sensor was when a frame had just been tracked. Later loops improve it: see Result.
struct Estimate {
  std::size_t frame = 0;
  Time time{};
  std::string lost{};        ///< The reason, or empty. A lost frame repeats the last poses.
  Pose world_from_sensor{};  ///< It jumps when a loop closes.
  Pose odom_from_sensor{};   ///< It never jumps, but drifts.

  /// Against the map nearby, for a shift and then a turn in the sensor's frame.
  std::array<double, 36> covariance{};
  bool placed = true;  ///< False until the sensor is found in a given map.
  bool metric = true;  ///< False for one camera, whose unit of length is its own.
};

/// The time that the shortest decimal form of `seconds` spells, as it would be read from a file.
CAIRN_PUBLIC Time from_seconds(double seconds);

}  // namespace cairn::api
