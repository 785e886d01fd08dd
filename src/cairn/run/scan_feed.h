#pragma once

#include "cairn/lidar/preprocess.h"
#include "cairn/run/pump.h"

namespace cairn {

/// Reads and prepares scans a few ahead of `consume`. Throws InputError if no scan is usable.
FeedReport feed(const std::string& name, Recording& recording, Preprocessor& preprocess, Observer& observer,
                const Consume<PreparedScan>& consume);

}  // namespace cairn
