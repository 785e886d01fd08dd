#pragma once

#include <vector>

#include "cairn/features/extractor.h"

namespace cairn {

/// Up to `count` of the keypoints: the strongest of each cell of a grid, then the second of each, and so on.
/// They keep their order.
std::vector<Keypoint> spread(std::vector<Keypoint> keypoints, int width, int height, int count);

/// Up to `count` of the keypoints, in their order: the strongest of each of about `cells` cells, unless it
/// is very faint, and then the strongest wherever they lie.
std::vector<Keypoint> strongest(std::vector<Keypoint> keypoints, int width, int height, int count, int cells);

}  // namespace cairn
