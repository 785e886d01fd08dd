#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "cairn/map/voxel.h"

namespace cairn {

using PointId = std::int32_t;
constexpr PointId kNoPoint = -1;

/// At most one point for each voxel. Voxels are hashed in blocks of 4 x 4 x 4 with a bit for each, so a
/// search of 27 voxels takes about three probes and touches only those that are occupied.
class VoxelIndex {
 public:
  static constexpr int kBlockSide = 4;

  [[nodiscard]] PointId find(const Cell& cell) const {
    const auto block = blocks_.find(block_key(cell));
    if (block == blocks_.end() || (block->second.occupied >> slot(cell) & 1U) == 0) return kNoPoint;
    return ids_[block->second.ids][slot(cell)];
  }

  void set(const Cell& cell, PointId id);
  void erase(const Cell& cell);

  /// Visits the points in the cube of voxels within `reach` of `centre`.
  template <typename Visit>
  void for_each_near(const Cell& centre, int reach, const Visit& visit) const {
    const Cell low = centre - reach;
    const Cell high = centre + reach;
    for (int z = low.z() >> 2; z <= high.z() >> 2; ++z) {
      const std::uint64_t in_z = slab(2, z, low.z(), high.z());
      for (int y = low.y() >> 2; y <= high.y() >> 2; ++y) {
        const std::uint64_t in_yz = in_z & slab(1, y, low.y(), high.y());
        for (int x = low.x() >> 2; x <= high.x() >> 2; ++x) {
          const auto block = blocks_.find(cell_key(x, y, z));
          if (block == blocks_.end()) continue;
          const auto& ids = ids_[block->second.ids];
          std::uint64_t bits = block->second.occupied & in_yz & slab(0, x, low.x(), high.x());
          for (; bits != 0; bits &= bits - 1) visit(ids[std::countr_zero(bits)]);
        }
      }
    }
  }

  /// Visits one point of each of the 27 blocks around `centre`.
  template <typename Visit>
  void for_each_block_near(const Cell& centre, const Visit& visit) const {
    for (int i = 0; i < 27; ++i) {
      const auto block =
          blocks_.find(block_key(centre + kBlockSide * Cell(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1)));
      if (block != blocks_.end()) visit(ids_[block->second.ids][std::countr_zero(block->second.occupied)]);
    }
  }

 private:
  struct Block {
    std::uint64_t occupied = 0;
    std::uint32_t ids = 0;
  };

  static std::uint64_t block_key(const Cell& c) { return cell_key(c.x() >> 2, c.y() >> 2, c.z() >> 2); }
  static int slot(const Cell& c) { return (c.x() & 3) | (c.y() & 3) << 2 | (c.z() & 3) << 4; }

  /// The slots of a block whose voxel lies in [low, high] along one axis.
  static std::uint64_t slab(int axis, int block, int low, int high) {
    static constexpr std::array<std::array<std::uint64_t, 5>, 3> kBelow{
        {{0, 0x1111111111111111, 0x3333333333333333, 0x7777777777777777, ~0ULL},
         {0, 0x000F000F000F000F, 0x00FF00FF00FF00FF, 0x0FFF0FFF0FFF0FFF, ~0ULL},
         {0, 0x000000000000FFFF, 0x00000000FFFFFFFF, 0x0000FFFFFFFFFFFF, ~0ULL}}};
    const int first = block * kBlockSide;
    return kBelow[axis][std::min(high - first + 1, kBlockSide)] & ~kBelow[axis][std::max(low - first, 0)];
  }

  CellMap<Block> blocks_;
  std::vector<std::array<PointId, 64>> ids_;
  std::vector<std::uint32_t> unused_;
};

}  // namespace cairn
