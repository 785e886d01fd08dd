#pragma once

#include <optional>

#include "cairn/slam/outcome.h"

namespace cairn {

/// Makes the trajectories those of a base that carries the sensor. With `new_origin`, the base's first pose
/// also becomes the origin of everything, tilted so that z is `up` if that is given.
void reframe(Outcome& outcome, const Pose& sensor_from_base, bool new_origin,
             const std::optional<Eigen::Vector3d>& up);

}  // namespace cairn
