#include "cairn/motion/forecast.h"

#include <algorithm>

namespace cairn {

Pose pose_at(const Trajectory& poses, Stamp stamp) {
  const auto after = std::ranges::lower_bound(poses, stamp, {}, &StampedPose::stamp);
  if (after == poses.begin()) return after->world_from_sensor;
  const StampedPose& before = *(after - 1);
  if (after == poses.end()) return before.world_from_sensor;
  return interpolate(before.world_from_sensor, after->world_from_sensor,
                     to_seconds(stamp - before.stamp) / to_seconds(after->stamp - before.stamp));
}

}  // namespace cairn
