#pragma once

#include "cairn/live/network.h"
#include "cairn/live/settings.h"
#include "cairn/run/job.h"

namespace cairn::live {

/// Joins ROS 2, and does `job` on the sensors that it finds there, until `observer` stops it or
/// `Options::frames` ends. Then it writes the results. Throws InputError as a job does, and if no frame ever
/// came.
RunLog run_node(const Job& job, Task task, const Network& network, Settings settings, Observer& observer);

}  // namespace cairn::live
