#pragma once

#include <span>

#include "cairn/inspect/inspect.h"
#include "cairn/io/cloud.h"

namespace cairn {

/// Both note a stream whose first frame cannot be read, and go on.
std::vector<StreamSummary> bag_streams(const std::filesystem::path& input, Notes& notes);
std::vector<StreamSummary> folder_streams(const std::filesystem::path& input, Notes& notes);

ScanSummary summarise_scan(const Cloud& cloud, Stamp stamp);
Gaps find_gaps(std::span<const Stamp> stamps);

}  // namespace cairn
