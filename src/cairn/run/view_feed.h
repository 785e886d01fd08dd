#pragma once

#include "cairn/io/camera_recording.h"
#include "cairn/run/pump.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Decodes frames and finds their features on all threads, ahead of `consume`, which gets them in order.
FeedReport feed(CameraRecording& recording, const Extractor& extractor, Observer& observer,
                const std::function<const FrameLog&(const std::shared_ptr<const View>&)>& consume);

}  // namespace cairn
