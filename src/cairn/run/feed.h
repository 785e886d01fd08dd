#pragma once

#include <functional>

#include "cairn/lidar/preprocess.h"
#include "cairn/run/job.h"

namespace cairn {

struct FeedReport {
  Scales scales{};
  std::vector<std::string> notes;
  double reading_seconds = 0;
  double preparing_seconds = 0;
};

/// Reads and prepares scans a few ahead of `consume`, which gets them in order. A file that cannot be read is
/// skipped with a note. Throws InputError if no scan is usable.
FeedReport feed(const std::string& name, Recording& recording, const Options& options, Observer& observer,
                const std::function<const FrameLog&(const PreparedScan&)>& consume);

}  // namespace cairn
