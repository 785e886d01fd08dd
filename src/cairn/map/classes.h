#pragma once

#include <span>

#include "cairn/map/class_feature.h"
#include "cairn/map/surfel_index.h"

namespace cairn {

/// The feature of a point that is of one class all over.
constexpr ClassFeature only_class(ClassId label) { return {{label, label}, 127}; }

/// The probability of a feature's first class, against its second, at a position in voxels in its point's
/// frame.
float first_class_probability(const ClassFeature& feature, const Eigen::Vector3f& position);

/// The likeliest class at a spot, from a feature for each of the index's surfels; none past their reach.
ClassId decode_class(const SurfelIndex& index, std::span<const ClassFeature> features,
                     const Eigen::Vector3f& at, const Eigen::Vector3f& normal, float reach);

}  // namespace cairn
