#pragma once

#include "cairn/io/recording.h"

namespace cairn {

/// `open_any_recording`, and ROS 1 bags, ROS 2 bags and MCAP besides; see docs/bags.md.
AnyRecording open_input(const std::filesystem::path& input, const Options& options);

}  // namespace cairn
