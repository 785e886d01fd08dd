#pragma once

#include <vector>

#include "cairn/features/extractor.h"
#include "cairn/nn/tensor.h"

namespace cairn {

/// The pixels that score above `least` and highest in the 3×3 around them; of equals, the first. They lie at
/// least `border` (1 or more) inside the top left `width` × `height` of the map, and are in rows.
std::vector<Keypoint> find_peaks(const Tensor& score, int width, int height, int border, float least);

/// Which of the 256 channels are positive at (x, y), interpolated bilinearly and constant beyond the edge.
Descriptor sample_signs(const Tensor& field, float x, float y);

}  // namespace cairn
