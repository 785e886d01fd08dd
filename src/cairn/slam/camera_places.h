#pragma once

#include "cairn/slam/camera_atlas.h"

namespace cairn {

/// Finds a view anywhere in the map by its words, or near `hint` (world_from_camera) if there is one.
std::optional<Fix> relocalise(const CameraAtlas& atlas, const View& view, const std::optional<Pose>& hint);

/// Looks for an earlier visit to the place of the newest keyframe, whose view this is, and closes the loop.
/// With `own_piece` false it looks only in other pieces.
bool find_loop(CameraAtlas& atlas, const View& view, bool own_piece);

}  // namespace cairn
