#pragma once

#include "cairn/io/camera_recording.h"
#include "cairn/run/pump.h"
#include "cairn/vision/view.h"

namespace cairn {

/// Decodes frames and finds their features on all threads, ahead of `consume`. With `neighbours`, each comes
/// one frame late, and knows the views before and after it.
FeedReport feed(CameraRecording& recording, const Extractor& extractor, bool neighbours, Observer& observer,
                const Consume<std::shared_ptr<const View>>& consume);

}  // namespace cairn
