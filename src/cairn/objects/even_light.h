#pragma once

#include "cairn/core/image.h"

namespace cairn {

/// Takes out broad shading, and brings each colour's highlights to one level, so that a scene looks much the
/// same whether its light is dim, tinted or from one side.
void even_light(ColourImage& image);

}  // namespace cairn
