#pragma once

#include "cairn/bag/frame_tree.h"
#include "cairn/bag/topic_choice.h"
#include "cairn/io/raw_image.h"

namespace cairn::bag {

/// The calibration of the chosen cameras, whose first images are given: from a `file` if there is one, else
/// from CameraInfo, else from a file beside the bag. Poses that those leave open come from tf. See
/// `find_calibration` for `needed`.
Calibration calibrate_cameras(Bag& bag, FrameTree& tree, const CameraTopics& topics,
                              std::optional<Calibration> file, const RawImage& first, const RawImage& second,
                              bool needed);

}  // namespace cairn::bag
