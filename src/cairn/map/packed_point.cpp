#include "cairn/map/packed_point.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

template <typename Int, std::size_t N, typename Vector>
void round_into(std::array<Int, N>& out, const Vector& values) {
  for (std::size_t i = 0; i < N; ++i) out[i] = static_cast<Int>(std::lrint(values[i]));
}

}  // namespace

bool packable(const Eigen::Vector3f& position, float voxel_size) {
  return position.cwiseAbs().maxCoeff() < 511 * voxel_size;
}

PackedPoint pack(const NeuralPoint& point, float voxel_size) {
  PackedPoint packed{};
  const Eigen::Vector4f& q = point.orientation.coeffs();
  round_into(packed.position, point.position * (PackedPoint::kStepsPerVoxel / voxel_size));
  round_into(packed.orientation, q * (std::copysign(127.0F, q.w()) / q.cwiseAbs().maxCoeff()));
  round_into(packed.feature, point.feature * PackedPoint::kStepsPerFeature);
  packed.roughness =
      static_cast<std::uint8_t>(std::clamp(std::rint(-4 * std::log2(point.roughness)), 1.0F, 48.0F));
  packed.stability = static_cast<std::uint8_t>(std::clamp(std::rint(point.stability), 0.0F, 255.0F));
  return packed;
}

NeuralPoint unpack(const PackedPoint& packed, float voxel_size) {
  NeuralPoint point;
  const auto& q = packed.orientation;
  point.position = unpack_position(packed, voxel_size);
  point.orientation = Eigen::Quaternionf(q[3], q[0], q[1], q[2]).normalized();
  for (int f = 0; f < kFeatures; ++f) point.feature[f] = packed.feature[f] / PackedPoint::kStepsPerFeature;
  point.roughness = std::exp2(static_cast<float>(packed.roughness) / -4);
  point.stability = packed.stability;
  return point;
}

}  // namespace cairn
