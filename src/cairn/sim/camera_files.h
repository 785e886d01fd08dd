#pragma once

#include <map>
#include <string>

#include "cairn/sim/camera_simulation.h"

/// A camera simulation as the files of a recording: KITTI's layout for stereo, and else TUM's.
namespace cairn::sim {

/// Contents by path within the recording.
using Files = std::map<std::string, std::string>;

Files image_files(const CameraSimulation& simulation, std::size_t frame);

/// The times and the calibration.
Files text_files(const CameraSimulation& simulation);

}  // namespace cairn::sim
