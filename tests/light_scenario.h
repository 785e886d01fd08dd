#pragma once

#include "cairn/sim/simulation.h"

namespace cairn {

/// A standard scene with a quarter of the usual rays, which keeps tests quick.
inline sim::Scenario light_scenario(const std::string& scene, double length, std::uint64_t seed = 1) {
  sim::Lidar lidar = sim::default_lidar(scene);
  lidar.columns = lidar.beams > 32 ? 512 : 360;
  lidar.beams = 32;
  return {.scene = scene, .seed = seed, .length_m = length, .lidar = lidar};
}

}  // namespace cairn
