#pragma once

#include "cairn/core/options.h"
#include "cairn/core/scan.h"

namespace cairn {

/// The lengths, in metres, that all others follow from.
struct Scales {
  float voxel_size;
  float min_range;
  float max_range;
};

/// Fewer points than this cannot fix a pose; such a scan is skipped.
constexpr std::size_t kFewestPoints = 100;

/// Takes from the first scan whatever `options` leave open. Refuses a cloud that is not in the sensor's
/// frame.
Scales derive_scales(const Scan& first, const Options& options);

}  // namespace cairn
