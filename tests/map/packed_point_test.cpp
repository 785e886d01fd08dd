#include "cairn/map/packed_point.h"

#include <gtest/gtest.h>

#include "map/random_points.h"

namespace cairn {
namespace {

constexpr float kVoxelSize = 0.3F;

TEST(PackedPoint, LosesAtMostHalfAStepOfEachNumber) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    NeuralPoint point = random_point(random, 510 * kVoxelSize);
    point.stability = random.uniform(0, 20);
    ASSERT_TRUE(packable(point.position, kVoxelSize));
    const NeuralPoint back = unpack(pack(point, kVoxelSize), kVoxelSize);
    EXPECT_LT((back.position - point.position).cwiseAbs().maxCoeff(), 1.02F * kVoxelSize / 128);
    EXPECT_LT(back.orientation.angularDistance(point.orientation), 0.8 * kDegree);
    EXPECT_LE((back.feature - point.feature).cwiseAbs().maxCoeff(), 1.0F / 16);
    EXPECT_NEAR(back.roughness / point.roughness, 1, 0.091);
    EXPECT_NEAR(back.stability, point.stability, 0.5);
  }
}

TEST(PackedPoint, BarelyMovesTheSurface) {
  Random random(2);
  double total = 0;
  for (int i = 0; i < 1000; ++i) {
    const NeuralPoint point = random_point(random, 20);
    const Eigen::Vector3f query = point.position + random_position(random, kVoxelSize / 2);
    const auto distance = [&](const NeuralPoint& only) {
      NeuralField field(kVoxelSize);
      field.insert(only);
      FieldValue value;
      field.evaluate({&query, 1}, {&value, 1});
      return value.distance;
    };
    total += std::abs(distance(unpack(pack(point, kVoxelSize), kVoxelSize)) - distance(point));
  }
  EXPECT_GT(total, 0);
  EXPECT_LT(total / 1000, 0.01 * kVoxelSize);
}

TEST(PackedPoint, KeepsItsSurfaceAtTheExtremesOfRoughness) {
  for (const float roughness : {0.0F, 1e-9F, 0.999F}) {
    NeuralPoint point;
    point.roughness = roughness;
    const NeuralPoint back = unpack(pack(point, kVoxelSize), kVoxelSize);
    EXPECT_TRUE(back.has_surface());
    EXPECT_GT(back.roughness, 0);
  }
}

TEST(PackedPoint, CannotHoldAPositionBeyondItsRange) {
  EXPECT_FALSE(packable({0, -512 * kVoxelSize, 0}, kVoxelSize));
}

}  // namespace
}  // namespace cairn
