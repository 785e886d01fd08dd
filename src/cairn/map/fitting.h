#pragma once

#include <vector>

#include "cairn/core/scan.h"
#include "cairn/map/kernels.h"
#include "cairn/map/local_plane.h"

namespace cairn {

/// What a neural point remembers of its samples while it is being fitted. Their cost is kept as a quadratic
/// around the feature, so new scans cannot make it forget old ones, and no sample is ever replayed.
struct FitMemory {
  std::array<float, kTriangle> information{};
  std::uint16_t fits = 0;
  std::uint16_t next_plane = 0;  ///< The fit at which the orientation is checked again.
};

/// Fits the points of `field` near the `hits` of scan number `scan`. `memory` has an entry for each point.
void fit_scan(NeuralField& field, std::vector<FitMemory>& memory, const Points& hits,
              const Viewpoint& viewpoint, std::uint32_t scan);

}  // namespace cairn
