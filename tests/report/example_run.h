#pragma once

#include "cairn/core/run_log.h"

namespace cairn {

/// Frames 100, 102, ... 178 of 50 chosen, once around a circle of 10 m, with odometry that spirals outward.
inline RunLog example_run() {
  RunLog log;
  log.input = "drives/yard";
  log.frames_chosen = 50;
  for (std::size_t i = 0; i < 40; ++i) {
    FrameLog& frame = log.frames.emplace_back();
    const auto step = static_cast<double>(i);
    frame.frame = 100 + 2 * i;
    frame.stamp = from_seconds(0.2 * step);
    frame.world_from_sensor =
        Eigen::AngleAxisd(9 * step * kDegree, Eigen::Vector3d::UnitZ()) * Eigen::Translation3d(10, 0, 0);
    frame.before_loops = frame.world_from_sensor * Eigen::Translation3d(0.1 * step, 0, 0);
    frame.overlap = 0.9;
    frame.rms = 0.04;
    frame.seconds = 0.015;
  }
  log.frames[10].lost = "too few points";
  log.frames[11].lost = "no match";
  log.frames[30].lost = "no match";
  log.frames[20].unobserved = log.frames[21].unobserved = {Twist::Unit(0)};
  log.loops = {{178, 100, "polar"}, {150, 7, "proximity", true}};
  log.stages = {{"track", 0.4}, {"map", 0.2}};
  log.notes = {"Found 200 scans."};
  log.seconds = 0.5;
  log.peak_memory_mb = 120;
  return log;
}

}  // namespace cairn
