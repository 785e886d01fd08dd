#pragma once

#include <filesystem>

#include "cairn/core/frame.h"

namespace cairn {

/// Reads a mask for a camera: 0 where the image is dark, 255 elsewhere. Refuses one of another size, or one
/// that leaves nothing.
GreyImage read_mask(const std::filesystem::path& path, const Camera& camera);

/// The same, further from the masked parts, so that their outline gives no keypoints.
GreyImage with_margin(const GreyImage& mask);

/// Blanks the grey and depth images where the mask is not 255.
void apply_mask(const GreyImage& mask, Frame& frame);

}  // namespace cairn
