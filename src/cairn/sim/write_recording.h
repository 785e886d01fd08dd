#pragma once

#include <filesystem>

#include "cairn/sim/camera_simulation.h"
#include "cairn/sim/simulation.h"

namespace cairn::sim {

/// Writes one binary PCD a scan and `times.txt` into `folder`, and the true poses to `folder`.truth.tum,
/// whose path it returns. Throws InputError if `folder` holds anything already.
std::filesystem::path write_recording(const Simulation& simulation, const std::filesystem::path& folder);

/// The same for cameras: PNG images and their calibration, in KITTI's layout for stereo and else in TUM's.
std::filesystem::path write_recording(const CameraSimulation& simulation,
                                      const std::filesystem::path& folder);

}  // namespace cairn::sim
