#pragma once

#include <Eigen/Geometry>

#include "cairn/map/class_feature.h"

namespace cairn {

/// Running sums of the labels around one neural point, from which its feature follows in one step.
class ClassVotes {
 public:
  /// `offset` is from the point, in voxels along the field's axes.
  void add(ClassId label, const Eigen::Vector3f& offset, float weight);

  [[nodiscard]] ClassFeature feature(const Eigen::Quaternionf& field_from_point) const;

 private:
  struct Tally {
    ClassId label = kNoClass;
    float weight = 0;
    Eigen::Vector3f offsets = Eigen::Vector3f::Zero();  ///< Weighted, as is the next.
    float squares = 0;
  };

  std::array<Tally, 3> tallies_;  ///< Heaviest first.
};

}  // namespace cairn
