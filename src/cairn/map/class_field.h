#pragma once

#include <optional>

#include "cairn/map/neural_map.h"
#include "cairn/map/surfel_index.h"

namespace cairn {

/// Tells the class of any place near the surfaces of a map's main piece. It keeps no reference to the map.
class ClassField {
 public:
  explicit ClassField(const NeuralMap& map);

  /// In the world's frame. kNoClass where no point with a class is within `kReach`. Thread-safe.
  [[nodiscard]] ClassId at(const Eigen::Vector3d& position) const;

 private:
  Eigen::Vector3d origin_ = Eigen::Vector3d::Zero();
  float voxel_size_;
  std::vector<ClassFeature> features_;
  std::optional<SurfelIndex> index_;  ///< In voxels from the origin. Unset if the map has no classes.
};

}  // namespace cairn
