#pragma once

#include <array>
#include <cstdint>

#include "cairn/map/neural_point.h"

namespace cairn {

/// A neural point at rest, in its keyframe's frame. Memory and the map file hold the same numbers.
struct PackedPoint {
  static constexpr float kStepsPerVoxel = 64;
  static constexpr float kStepsPerFeature = 8;

  std::array<std::int16_t, 3> position;
  std::array<std::int8_t, 4> orientation;  ///< Quaternion x, y, z, w, at any length.
  std::array<std::int8_t, kFeatures> feature;
  std::uint8_t roughness;  ///< It is 2^(-this / 4).
  std::uint8_t stability;

  bool operator==(const PackedPoint&) const = default;
};

/// Whether `pack` can hold a position: within 511 voxels along each axis.
bool packable(const Eigen::Vector3f& position, float voxel_size);

/// `point` must have a surface and be packable. Its scan numbers are dropped: the keyframe stands for them.
PackedPoint pack(const NeuralPoint& point, float voxel_size);
NeuralPoint unpack(const PackedPoint& packed, float voxel_size);

inline Eigen::Vector3f unpack_position(const PackedPoint& packed, float voxel_size) {
  return Eigen::Vector3f(packed.position[0], packed.position[1], packed.position[2]) *
         (voxel_size / PackedPoint::kStepsPerVoxel);
}

}  // namespace cairn
