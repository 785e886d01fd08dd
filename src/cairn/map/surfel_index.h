#pragma once

#include <array>
#include <limits>
#include <vector>

#include "cairn/map/voxel.h"

namespace cairn {

/// Where a neural point lies, and its axes. The third is its normal.
struct Surfel {
  Eigen::Vector3f position;
  Eigen::Matrix3f axes;
};

/// Chooses and weighs the neural points that decide what a spot on a surface looks like, and what it is.
class SurfelIndex {
 public:
  static constexpr int kBlended = 3;

  /// Positions are in a `unit` of so many voxels. No surfel within `reach` voxels of a spot is overlooked.
  SurfelIndex(std::vector<Surfel> surfels, float unit, float reach);

  /// Calls `visit(index, position in voxels in that surfel's frame, weight)` for the nearest surfels. Those
  /// that face against `normal`, which may be zero, come last.
  template <typename Visit>
  void blend(const Eigen::Vector3f& at, const Eigen::Vector3f& normal, const Visit& visit) const {
    float total = 0;
    for (const auto& [squared, index] : nearest(at, normal)) {
      const float weight = 1 / (squared * squared);
      if (weight == 0 || weight < 0.02F * total) break;
      const Surfel& surfel = surfels_[index];
      visit(index, Eigen::Vector3f(surfel.axes.transpose() * (at - surfel.position) * unit_), weight);
      total += weight;
    }
  }

 private:
  struct Near {
    float squared = std::numeric_limits<float>::infinity();
    std::uint32_t index = 0;
  };

  [[nodiscard]] std::array<Near, kBlended> nearest(const Eigen::Vector3f& at,
                                                   const Eigen::Vector3f& normal) const;

  std::vector<Surfel> surfels_;
  float unit_;
  float per_bin_;
  CellMap<std::vector<std::uint32_t>> bins_;
};

}  // namespace cairn
