#include "cairn/export/surface_patch.h"

#include <cmath>

namespace cairn {
namespace {

constexpr float kDecoderReach = 1.5F;     // Voxels. Past it, the distance grows as it would from a plane.
constexpr float kLeastRoughness = 0.01F;  // Voxels squared, as is the next.
constexpr float kSoftening = 0.03F;       // Keeps a point from taking all the weight at its own position.
constexpr float kHeightPenalty = 3;       // Keeps close parallel surfaces from pulling on one another.

}  // namespace

// A cell that the surface crosses has corners up to its diagonal away.
PatchShape::PatchShape(double voxels_per_cell)
    : cell(static_cast<float>(voxels_per_cell)),
      along(std::hypot(1.32F, cell)),
      across(std::max(0.7F, 0.1F + 1.8F * cell)) {}

Eigen::Array3f PatchShape::extent(const Eigen::Vector3f& normal) const {
  return (along * along + (across * across - along * along) * normal.array().square()).sqrt() / cell;
}

double PatchShape::corners() const {
  return 4 * std::numbers::pi / 3 * along * along * across / std::pow(cell, 3);
}

SurfacePatch::SurfacePatch(const NeuralPoint& point, const Pose& world_from_sensor,
                           const Eigen::Vector3d& position, const Decoder& decoder, const PatchShape& shape)
    : bias_(decoder.bias),
      shape_(shape),
      per_along_(1 / (shape.along * shape.along)),
      per_across_(1 / (shape.across * shape.across)),
      home_(position.array().floor().cast<int>()),
      fraction_((position.array() - home_.cast<double>()).cast<float>()),
      trust_(std::sqrt((point.stability + 1) / (point.roughness + kLeastRoughness))) {
  const Eigen::Matrix3f world_from_point = world_from_sensor.linear().cast<float>() * point.orientation;
  normal_ = world_from_point.col(2);
  for (int h = 0; h < kHiddenUnits; ++h) {
    const Decoder::Unit& unit = decoder.units[h];
    const Eigen::Vector3f turned = world_from_point * Eigen::Vector3f(unit.position.data());
    for (int axis = 0; axis < 3; ++axis) by_offset_[axis][h] = turned[axis];
    bound_[h] = unit.bias + Feature(unit.feature.data()).dot(point.feature);
    output_[h] = unit.output;
  }
}

Evidence SurfacePatch::evidence(const Eigen::Vector3f& offset, float height, float reach) const {
  const float squared = offset.squaredNorm();
  Eigen::Vector3f near = offset;
  if (squared > kDecoderReach * kDecoderReach) near *= kDecoderReach / std::sqrt(squared);
  const Hidden active =
      (bound_ + by_offset_[0] * near.x() + by_offset_[1] * near.y() + by_offset_[2] * near.z()).max(0);
  const float distance = height + bias_ + (output_ * active.square()).sum();
  // It fades to nothing at the rim, so the blend has no steps.
  const float weight =
      trust_ * (1 - reach) * (1 - reach) / (squared + (kHeightPenalty - 1) * height * height + kSoftening);
  return {weight * normal_, weight, weight * (offset - height * normal_), weight * distance};
}

}  // namespace cairn
