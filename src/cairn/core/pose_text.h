#pragma once

#include <optional>
#include <string_view>

#include "cairn/core/pose.h"

namespace cairn {

/// Reads `x y z yaw`, in metres and degrees, or `x y z qx qy qz qw`, with commas or spaces between the
/// numbers. Empty text gives nothing; anything else is an InputError.
std::optional<Pose> parse_pose(std::string_view text);

/// The same for two opposite corners of a box, `x y z x y z`.
std::optional<Eigen::AlignedBox3f> parse_box(std::string_view text);

}  // namespace cairn
