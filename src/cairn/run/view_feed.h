#pragma once

#include "cairn/io/camera_recording.h"
#include "cairn/motion/motion_aid.h"
#include "cairn/run/pump.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Decodes frames and finds their features on all threads, ahead of `consume`, which gets them in order, each
/// after `aid` got the samples up to it. With `neighbours`, each comes one frame late, and knows the views
/// before and after it.
FeedReport feed(CameraRecording& recording, const Extractor& extractor, bool neighbours, MotionAid& aid,
                Observer& observer,
                const std::function<const FrameLog&(const std::shared_ptr<const View>&)>& consume);

}  // namespace cairn
