#pragma once

#include "cairn/lidar/preprocess.h"
#include "cairn/run/pump.h"

namespace cairn {

/// Reads and prepares scans a few ahead of `consume`, which gets them in order. Throws InputError if no scan
/// is usable.
FeedReport feed(const std::string& name, Recording& recording, Preprocessor& preprocess, Observer& observer,
                const std::function<const FrameLog&(const PreparedScan&)>& consume);

}  // namespace cairn
