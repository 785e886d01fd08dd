#include "cairn/map/surfel_index.h"

namespace cairn {
namespace {

// Voxels squared, added to a surfel's squared distance.
constexpr float kSurfelSoftening = 0.05F;
constexpr float kFacingOtherWay = 4;

}  // namespace

SurfelIndex::SurfelIndex(std::vector<Surfel> surfels, float unit, float reach)
    : surfels_(std::move(surfels)), unit_(unit), per_bin_(unit / (2 * reach)) {
  for (std::uint32_t i = 0; i < surfels_.size(); ++i)
    bins_[cell_key(cell_at(surfels_[i].position * per_bin_))].push_back(i);
}

// A bin is twice as wide as the reach, so eight bins hold all that is in it.
std::array<SurfelIndex::Near, SurfelIndex::kBlended> SurfelIndex::nearest(
    const Eigen::Vector3f& at, const Eigen::Vector3f& normal) const {
  std::array<Near, kBlended> found;
  const Cell low = cell_at((at * per_bin_).array() - 0.5F);
  for (int corner = 0; corner < 8; ++corner) {
    const auto bin = bins_.find(cell_key(low + Cell(corner & 1, corner >> 1 & 1, corner >> 2)));
    if (bin == bins_.end()) continue;
    for (const std::uint32_t index : bin->second) {
      const Surfel& surfel = surfels_[index];
      Near near{(surfel.position - at).squaredNorm() * unit_ * unit_ + kSurfelSoftening, index};
      if (near.squared >= found.back().squared) continue;
      if (surfel.axes.col(2).dot(normal) < -0.3F) near.squared += kFacingOtherWay;
      for (Near& kept : found) {
        if (near.squared < kept.squared) std::swap(near, kept);
      }
    }
  }
  return found;
}

}  // namespace cairn
