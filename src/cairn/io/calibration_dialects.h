#pragma once

#include <optional>

#include "cairn/io/calibration.h"
#include "cairn/io/calibration_entries.h"

namespace cairn {

/// The cameras in one file, if it is of a known dialect. `extrinsics` is the second file of an OpenCV stereo
/// calibration, or the same file again.
std::optional<Calibration> read_dialect(const CalibrationEntries& file, const CalibrationEntries& extrinsics);

/// A transform of 3 or 4 rows.
Pose read_pose(const CalibrationEntries& file, const std::string& key);

/// A transform under the keys `R` and `T`.
Pose read_rotation_and_translation(const CalibrationEntries& file);

}  // namespace cairn
