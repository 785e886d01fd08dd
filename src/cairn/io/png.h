#pragma once

#include <string_view>

#include "cairn/io/raw_image.h"

namespace cairn {

/// With `raw_numbers`, a palette image gives its indices as grey, and no value is scaled to fill a byte.
RawImage decode_png(std::string_view bytes, bool raw_numbers = false);

}  // namespace cairn
