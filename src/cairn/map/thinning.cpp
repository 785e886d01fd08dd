#include "cairn/map/thinning.h"

#include <array>
#include <bit>
#include <memory>
#include <span>

#include "cairn/map/voxel.h"

namespace cairn {

// This loop sees every measured point, and whether one opens a new voxel is unpredictable. So the table is
// its own: open addressing, with no branch but for collisions.
std::vector<std::uint32_t> thin(const Points& points, float voxel_size) {
  struct Voxel {
    std::uint64_t key;
    std::uint64_t
        nearest;  // The squared distance from the centre as bits, which order alike, then the index.
  };
  constexpr std::size_t kAhead = 64;
  const std::size_t mask = std::bit_ceil(points.size() * 3 / 2 + 1) - 1;
  std::vector<std::uint32_t> table(mask + 1, 0);  // Into `voxels`, whose entry 0 stands for a free slot.
  const auto voxels = std::make_unique_for_overwrite<Voxel[]>(points.size() + 1);  // NOLINT(*-avoid-c-arrays)
  std::uint32_t count = 0;
  const float per_metre = 1 / voxel_size;
  for (std::size_t first = 0; first < points.size(); first += kAhead) {
    std::array<Voxel, kAhead> batch;
    const std::size_t size = std::min(kAhead, points.size() - first);
    for (std::size_t i = 0; i < size; ++i) {
      const Eigen::Vector3f scaled = points[first + i] * per_metre;
      const Cell cell = cell_at(scaled);
      const float squared = (scaled.array() - cell.cast<float>() - 0.5F).square().sum();
      batch[i] = {cell_key(cell), std::uint64_t{std::bit_cast<std::uint32_t>(squared)} << 32 | (first + i)};
      __builtin_prefetch(&table[CellHash()(batch[i].key) & mask]);
    }
    for (const Voxel& point : std::span(batch.data(), size)) {
      voxels[0] = point;
      std::size_t slot = CellHash()(point.key) & mask;
      while (voxels[table[slot]].key != point.key) slot = (slot + 1) & mask;
      const std::uint32_t found = table[slot];
      const auto opens = static_cast<std::uint32_t>(found == 0);
      count += opens;
      table[slot] = found + opens * count;
      voxels[table[slot]] = {point.key, std::min(voxels[found].nearest, point.nearest)};
    }
  }
  std::vector<std::uint32_t> kept(count);
  for (std::uint32_t i = 0; i < count; ++i) kept[i] = static_cast<std::uint32_t>(voxels[i + 1].nearest);
  return kept;
}

Scan select(const Scan& scan, const std::vector<std::uint32_t>& indices) {
  const auto chosen = [&]<typename Value>(const std::vector<Value>& all) {
    std::vector<Value> some(all.empty() ? 0 : indices.size());
    for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[indices[i]];
    return some;
  };
  return {scan.frame, scan.stamp, chosen(scan.points), chosen(scan.times), chosen(scan.labels)};
}

Scan limited(const Scan& scan, std::size_t count) {
  std::vector<std::uint32_t> indices(std::min(count, scan.points.size()));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * scan.points.size() / indices.size();
  return select(scan, indices);
}

}  // namespace cairn
