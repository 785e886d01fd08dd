#pragma once

#include <vector>

#include "cairn/core/pose_edge.h"
#include "cairn/core/run_log.h"
#include "cairn/lidar/odometry.h"

namespace cairn {

/// One input frame, with its pose in the frame in which it was tracked.
struct TrackedFrame {
  FrameLog log;    ///< Its poses are filled in at the end.
  Stamp middle{};  ///< The time of `sweep`.
  SweepPose sweep;
  int run = 0;              ///< Frames of one run of odometry share a frame of reference.
  KeyframeId keyframe = 0;  ///< The last one at or before it.
};

/// Starts the record of a scan. One with too few points is marked as lost.
TrackedFrame begin_frame(const PreparedScan& scan);

void note_registration(const Registration& registration, TrackedFrame& frame);

/// Gives the aid a tracked scan to learn from.
void teach(MotionAid& aid, const PreparedScan& scan, const Tracking& tracking);

/// The pose at a frame's own stamp. Where that lies between two sweeps, as a header's stamp does, both count.
Pose pose_at_stamp(const std::vector<TrackedFrame>& frames, std::size_t index);

}  // namespace cairn
