#include "cairn/map/voxel_index.h"

namespace cairn {

void VoxelIndex::set(const Cell& cell, PointId id) {
  Block& block = blocks_[block_key(cell)];
  if (block.occupied == 0) {
    if (unused_.empty()) {
      unused_.push_back(ids_.size());
      ids_.emplace_back();
    }
    block.ids = unused_.back();
    unused_.pop_back();
  }
  block.occupied |= 1ULL << slot(cell);
  ids_[block.ids][slot(cell)] = id;
}

void VoxelIndex::erase(const Cell& cell) {
  auto found = blocks_.find(block_key(cell));
  Block& block = found.value();
  block.occupied &= ~(1ULL << slot(cell));
  if (block.occupied != 0) return;
  unused_.push_back(block.ids);
  blocks_.erase(found);
}

}  // namespace cairn
