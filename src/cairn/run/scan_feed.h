#pragma once

#include "cairn/lidar/preprocess.h"
#include "cairn/motion/motion_aid.h"
#include "cairn/run/pump.h"

namespace cairn {

/// Reads and prepares scans a few ahead of `consume`, which gets them in order, each after `aid` got the
/// samples up to its end. Throws InputError if no scan is usable.
FeedReport feed(const std::string& name, Recording& recording, Preprocessor& preprocess, MotionAid& aid,
                Observer& observer, const std::function<const FrameLog&(const PreparedScan&)>& consume);

}  // namespace cairn
