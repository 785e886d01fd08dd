#pragma once

#include "cairn/frames.h"
#include "cairn/io/notes.h"
#include "cairn/run/stream.h"

namespace cairn {

/// Each checks what the caller gave, and makes the one copy of it.
Scan scan_from(const api::Scan& scan, Stamp stamp, Notes& notes);
Images images_from(const api::Images& images, Stamp stamp);
Calibration calibration_from(const api::Camera& camera);

}  // namespace cairn
