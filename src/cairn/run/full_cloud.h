#pragma once

#include "cairn/export/cloud_writer.h"
#include "cairn/io/recording.h"
#include "cairn/lidar/scales.h"
#include "cairn/slam/outcome.h"

namespace cairn {

/// Reads the recording again, and writes every point in range of every tracked scan, deskewed, at its final
/// pose.
void write_full_cloud(Recording& recording, const Outcome& outcome, const Scales& scales,
                      const Options& options, CloudWriter& writer);

}  // namespace cairn
