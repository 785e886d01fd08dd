#pragma once

#include "cairn/bag/messages.h"
#include "cairn/io/raw_image.h"

namespace cairn::bag {

/// Whether a topic of this name carries depth, if its images are like this one.
bool is_depth(const ImageMessage& image, std::string_view topic);

bool is_colour(const ImageMessage& image);

/// Raw pixels, JPEG, PNG, or image_transport's compressedDepth. Without `colour`, the result may be grey.
RawImage decode_image_message(const ImageMessage& image, bool colour);

}  // namespace cairn::bag
