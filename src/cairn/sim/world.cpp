#include "cairn/sim/world.h"

#include <utility>

namespace cairn::sim {

void World::admit(Mover mover) {
  const double clearance = mover.body == Body::kCar ? 3.0 : 0.65;
  constexpr double kLeastStep = 0.01;
  for (double seconds = -1; seconds < sensor.duration;) {
    const Eigen::Vector3d apart =
        sensor.world_from_body(seconds).translation() - mover.motion.world_from_body(seconds).translation();
    const double gap = apart.head<2>().norm() - clearance;
    if (gap < 0) return;
    seconds += std::max(gap / (2 * kSpeedLimit), kLeastStep);
  }
  movers.push_back(std::move(mover));
}

}  // namespace cairn::sim
