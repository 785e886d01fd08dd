#pragma once

#include <vector>

#include "cairn/features/extractor.h"

namespace cairn {

/// The corners that `cv::FAST` finds with suppression, in rows and at least `margin` (3 or more) from the
/// edge. It scores every pixel without branching, which is several times faster at low thresholds.
std::vector<Keypoint> fast_corners(const GreyImage& image, int margin, int threshold);

}  // namespace cairn
