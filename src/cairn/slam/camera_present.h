#pragma once

#include "cairn/dense/dense_mapper.h"
#include "cairn/slam/camera_session.h"
#include "cairn/slam/placement.h"
#include "cairn/slam/sketch.h"

namespace cairn {

/// Of the session's newest frame, which `fix` gave its pose unless it is lost or began a piece.
Placement newest_placement(const CameraSession& session, const std::optional<Fix>& fix);

Sketch sketch_of(const CameraSession& session, const std::optional<DenseMapper>& dense,
                 const SketchLimits& limits);

}  // namespace cairn
