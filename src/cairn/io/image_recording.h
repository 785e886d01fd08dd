#pragma once

#include <filesystem>
#include <memory>

#include "cairn/core/options.h"
#include "cairn/io/camera_recording.h"
#include "cairn/io/image_folder.h"

namespace cairn {

/// A recording with one file an image. `notes` are those made in finding `layout`.
std::unique_ptr<CameraRecording> open_image_recording(const std::filesystem::path& input, ImageLayout layout,
                                                      const Options& options, Notes notes);

}  // namespace cairn
