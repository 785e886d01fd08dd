#pragma once

#include <string_view>

#include "cairn/io/raw_image.h"

namespace cairn {

RawImage decode_png(std::string_view bytes);

}  // namespace cairn
