#pragma once

#include "cairn/slam/camera_session.h"

namespace cairn {

/// Wherever the session's steps lead from one tracked frame to the next, gives the frames between them poses
/// and joins their pieces. Only frames whose keyframe is `in_metres` count as tracked. Returns the numbers of
/// the frames on either side of each such gap.
std::vector<std::pair<std::size_t, std::size_t>> bridge_gaps(CameraSession& session,
                                                             const std::vector<bool>& in_metres);

}  // namespace cairn
