#pragma once

#include "cairn/core/detection.h"
#include "cairn/vision/tracking.h"

namespace cairn {

/// Marks the newest keyframe's landmarks that lie in a box of a person, animal or vehicle. The tracker then
/// finds its poses without them.
void mark_movable(LandmarkMap& map, const View& view, std::span<const Detection> detections,
                  std::span<const std::string> classes);

/// Adds to `fix` the marked landmarks that are where its pose expects them, as those of a parked car are.
/// Removes from the map those that keep being elsewhere.
void judge_movable(LandmarkMap& map, const View& view, Fix& fix);

}  // namespace cairn
