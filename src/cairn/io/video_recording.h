#pragma once

#include <filesystem>
#include <memory>

#include "cairn/core/options.h"
#include "cairn/io/camera_recording.h"

namespace cairn {

/// A video file, as one camera.
std::unique_ptr<CameraRecording> open_video_recording(const std::filesystem::path& input,
                                                      const Options& options);

}  // namespace cairn
