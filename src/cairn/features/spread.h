#pragma once

#include <vector>

#include "cairn/features/extractor.h"

namespace cairn {

/// Up to `count` of the keypoints: the strongest of each cell of a grid, then the second of each, and so on.
/// They keep their order.
std::vector<Keypoint> spread(std::vector<Keypoint> keypoints, int width, int height, int count);

/// Up to `count` of the keypoints, in their order: those that are strongest for the texture around them.
/// Unlike a quota for each cell, this chooses the same points in a shifted image. Strengths must be positive,
/// and grow with the square of contrast.
std::vector<Keypoint> strongest(std::vector<Keypoint> keypoints, int width, int height, int count);

}  // namespace cairn
