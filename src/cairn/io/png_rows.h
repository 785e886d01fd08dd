#pragma once

#include <string_view>

#include "cairn/io/raw_image.h"

namespace cairn {

/// Fills `image` from a PNG file that is not interlaced and whose samples are the image's own. It inflates
/// with ISA-L, at twice the speed of the zlib under libspng. False if anything is amiss.
bool decode_png_rows(std::string_view file, RawImage& image);

}  // namespace cairn
