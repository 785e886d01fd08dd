#pragma once

#include "cairn/core/frame.h"
#include "cairn/map/neural_map.h"
#include "cairn/run/job.h"

namespace cairn {

/// Refuses to localise without a map.
void check_task(const Job& job, Task task);

/// The job's options, with what its loaded `map` decides: the voxel size, and a camera's features. Both throw
/// InputError if the map, the sensor and the options do not go together.
Options lidar_options(const Job& job, const NeuralMap& map);
Options camera_options(const Job& job, const Rig& rig, const NeuralMap& map);

}  // namespace cairn
