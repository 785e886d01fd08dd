#pragma once

#include "cairn/slam/camera_session.h"

namespace cairn {

/// If the session's steps agree with its geometry, stretches the map to their metres and carries the pose
/// across gaps. Returns whether it did; `notes` gets the reason, and the gaps.
bool apply_learned_steps(CameraSession& session, std::vector<std::string>& notes);

}  // namespace cairn
