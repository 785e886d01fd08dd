#include "cairn/lidar/preprocess.h"

#include <gmock/gmock.h>

#include "cairn/map/sweep.h"
#include "light_scenario.h"
#include "refusal.h"

namespace cairn {
namespace {

Scan first_scan(const std::string& scene) { return sim::Simulation(light_scenario(scene, 5)).scan(0); }

TEST(Scales, FollowTheSizeOfTheScene) {
  EXPECT_GE(derive_scales(first_scan("town"), {}).voxel_size, 0.35F);
  EXPECT_LE(derive_scales(first_scan("rooms"), {}).voxel_size, 0.2F);
  EXPECT_EQ(derive_scales(first_scan("rooms"), {.voxel_size = 0.75}).voxel_size, 0.75F);
}

TEST(Scales, RefuseCloudsInAMapFrame) {
  Scan scan = first_scan("town");
  for (Eigen::Vector3f& point : scan.points) point += Eigen::Vector3f(429, -1225, 0);
  EXPECT_THAT(refusal([&] { derive_scales(scan, {}); }), testing::HasSubstr("not in the sensor's frame"));
}

TEST(Preprocessor, WaitsForAScanWithEnoughPoints) {
  Preprocessor preprocess({});
  EXPECT_FALSE(preprocess({.points = Points(5, {1, 2, 3}), .times = {}}).usable());
  EXPECT_FALSE(preprocess.scales());
  EXPECT_TRUE(preprocess(first_scan("town")).usable());
}

TEST(Cleaning, CropsRaisesAndRestampsAtTheMiddleOfTheSweep) {
  const Scan raw{
      7, from_seconds(5), {{0.1F, 0, 0}, {10, 0, 0}, {0, 20, 0}, {300, 0, 0}}, {0, 0.02F, 0.08F, 0.1F}};
  const Scan scan = cleaned(raw, {0.5, 1, 100}, {.elevation_offset = 2});
  ASSERT_EQ(scan.points.size(), 2);
  EXPECT_NEAR(std::asin(scan.points[1].z() / 20) / kDegree, 2, 1e-4);
  EXPECT_NEAR(scan.points[1].norm(), 20, 1e-5);
  EXPECT_NEAR(to_seconds(scan.stamp), 5.05, 1e-6);
  EXPECT_THAT(scan.times, testing::Pointwise(testing::FloatNear(1e-6), {-0.03F, 0.03F}));
}

TEST(Deskewing, MatchesTheExactMotion) {
  const SweepMotion motion{{20, -1, 0.5, 1, -2, 4}, {3, 1, -2, 10, 5, -20}};
  const Eigen::Vector3f point(6, -8, 1);
  for (const float time : {-0.05F, 0.01F, 0.05F}) {
    const Eigen::Vector3d exact = motion.pose_at(time) * point.cast<double>();
    EXPECT_LT((Deskewer(motion)(point, time).cast<double>() - exact).norm(), 2e-4);
  }
}

}  // namespace
}  // namespace cairn
