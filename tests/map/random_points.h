#pragma once

#include "cairn/core/pose.h"
#include "cairn/core/random.h"
#include "cairn/core/scan.h"
#include "cairn/map/neural_field.h"

namespace cairn {

/// Uniform in the cube of half-side `reach` about the origin.
inline Eigen::Vector3f random_position(Random& random, float reach) {
  return Eigen::Vector3f::NullaryExpr([&] { return random.uniform(-reach, reach); });
}

inline NeuralPoint random_point(Random& random, float reach) {
  NeuralPoint point;
  point.position = random_position(random, reach);
  point.orientation = Eigen::Vector4f::NullaryExpr([&] { return random.normal(); }).normalized();
  point.feature = Feature::NullaryExpr([&] { return random.normal(); });
  point.roughness = random.uniform(0.001F, 0.5F);
  return point;
}

/// Of `count` points, those that found their voxel free.
inline NeuralField random_field(Random& random, float voxel_size, float reach, int count) {
  NeuralField field(voxel_size);
  for (int i = 0; i < count; ++i) field.insert(random_point(random, reach));
  return field;
}

}  // namespace cairn
