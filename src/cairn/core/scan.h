#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include "cairn/core/class_id.h"
#include "cairn/core/time.h"

namespace cairn {

using Points = std::vector<Eigen::Vector3f>;

/// One LiDAR sweep as measured: in the sensor's frame, finite, and with no point at the origin.
struct Scan {
  std::size_t frame = 0;  ///< Position in the recording, from 0.
  Stamp stamp{};
  Points points;
  std::vector<float> times;       ///< Seconds after `stamp` (negative: before) for each point, or empty.
  std::vector<ClassId> labels{};  ///< For each point, or empty.
};

}  // namespace cairn
