#pragma once

#include <cstdint>
#include <vector>

#include "cairn/core/scan.h"

namespace cairn {

/// For each occupied voxel, the index of the point nearest its centre, in the order the voxels first appear.
std::vector<std::uint32_t> thin(const Points& points, float voxel_size);

/// The scan with only the points at `indices`.
Scan select(const Scan& scan, const std::vector<std::uint32_t>& indices);

inline Scan thinned(const Scan& scan, float voxel_size) {
  return select(scan, thin(scan.points, voxel_size));
}

/// The scan with at most `count` points, taken evenly along its order.
Scan limited(const Scan& scan, std::size_t count);

}  // namespace cairn
