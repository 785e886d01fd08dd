#include "cairn/map/thinning.h"

#include "cairn/map/voxel.h"

namespace cairn {

std::vector<std::uint32_t> thin(const Points& points, float voxel_size) {
  std::vector<std::uint32_t> kept;
  std::vector<float> off_centre;
  CellMap<std::uint32_t> slots;
  slots.reserve(points.size() / 4);
  const float per_metre = 1 / voxel_size;
  std::uint64_t last_key = ~0ULL;
  std::uint32_t slot = 0;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const Eigen::Vector3f scaled = points[i] * per_metre;
    const Cell cell = cell_at(scaled);
    const float squared = (scaled.array() - cell.cast<float>() - 0.5F).square().sum();
    // Neighbours along a scan line mostly share a voxel.
    if (const std::uint64_t key = cell_key(cell); key != last_key) {
      last_key = key;
      slot = slots.try_emplace(key, kept.size()).first->second;
      if (slot == kept.size()) {
        kept.push_back(i);
        off_centre.push_back(squared);
      }
    }
    kept[slot] = squared < off_centre[slot] ? i : kept[slot];
    off_centre[slot] = std::min(off_centre[slot], squared);
  }
  return kept;
}

Scan select(const Scan& scan, const std::vector<std::uint32_t>& indices) {
  Scan result{scan.frame, scan.stamp, Points(indices.size()), {}};
  if (!scan.times.empty()) result.times.resize(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    result.points[i] = scan.points[indices[i]];
    if (!scan.times.empty()) result.times[i] = scan.times[indices[i]];
  }
  return result;
}

Scan limited(const Scan& scan, std::size_t count) {
  std::vector<std::uint32_t> indices(std::min(count, scan.points.size()));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * scan.points.size() / indices.size();
  return select(scan, indices);
}

}  // namespace cairn
