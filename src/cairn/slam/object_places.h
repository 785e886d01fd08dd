#pragma once

#include "cairn/objects/layout_index.h"
#include "cairn/slam/camera_session.h"

namespace cairn {

/// Checks a candidate by geometry: looks for the view's pose among `landmarks`, by matching the keyframe's
/// own near where the shift of the objects puts them. Nothing unless that is enough to know the place by.
std::optional<Fix> track_by_objects(const LandmarkMap& map, const LayoutCandidate& candidate,
                                    std::span<const LandmarkId> landmarks, const View& view);

/// Keeps a verified candidate's boxes for the report.
void log_object_match(CameraSession& session, const LayoutCandidate& candidate, const View& view, bool loop);

/// What to tell a user whose run could not recognise places by objects, if anything.
std::optional<std::string> object_note(const CameraAtlas& atlas, bool has_detector);

}  // namespace cairn
