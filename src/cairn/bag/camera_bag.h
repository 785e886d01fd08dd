#pragma once

#include "cairn/bag/bag.h"
#include "cairn/core/options.h"
#include "cairn/io/camera_recording.h"

namespace cairn::bag {

std::unique_ptr<CameraRecording> open_camera_bag(std::shared_ptr<Bag> bag, const Options& options);

}  // namespace cairn::bag
