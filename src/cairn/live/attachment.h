#pragma once

#include "cairn/core/estimate.h"
#include "cairn/live/frame_history.h"
#include "cairn/live/settings.h"

namespace cairn::live {

/// How an estimate enters the robot's tree of frames, in which no frame may have two parents.
struct Attachment {
  std::string odometry_frame;  ///< That of Cairn's own odometry.
  std::vector<bag::Transform> transforms{};
  std::string note{};
};

/// By REP 105. `way` leads up from the estimate's frame. Odometry moves the root of that way, unless the
/// robot has odometry of its own; then only the correction to that is given.
Attachment attach_to_tree(const Estimate& estimate, const FrameHistory::Ancestry& way,
                          const Settings& settings);

}  // namespace cairn::live
