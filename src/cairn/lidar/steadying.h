#pragma once

#include "cairn/lidar/preprocess.h"
#include "cairn/map/sweep.h"
#include "cairn/motion/forecast.h"

namespace cairn {

/// What `steady` took out of a scan.
struct Steadying {
  SweepMotion motion;    ///< The nearest that a sweep's motion comes to it.
  Eigen::Vector3d sway;  ///< By how much the last pose, too, lay off the straight line; in this pose's frame.
};

/// Moves each point as if the sensor had not turned during the sweep, and had gone straight on at the
/// velocity that it had in the middle. Registration then has only that velocity to find. `path` is a
/// Forecast's.
Steadying steady(PreparedScan& scan, const Trajectory& path);

}  // namespace cairn
