#include <gtest/gtest.h>

#include <Eigen/Cholesky>

#include <numeric>

#include "cairn/core/random.h"
#include "cairn/vision/bundle.h"
#include "cairn/vision/pose_fit.h"
#include "cairn/vision/pose_system.h"
#include "cairn/vision/two_view.h"

namespace cairn {
namespace {

constexpr float kFocal = 500;
constexpr float kPixelNoise = 0.3F;

Eigen::Vector3d point_ahead(Random& random) {
  return Eigen::Vector3d(random.uniform(-0.5, 0.5), random.uniform(-0.4, 0.4), 1) * random.uniform(3, 8);
}

Measurement measure(const Exposure& exposure, const Eigen::Vector3d& point, Random& random) {
  const auto row = static_cast<float>((exposure.camera_from_world * point).hnormalized().y());
  const Eigen::Vector3d seen = exposure.see(point, 1, row);
  const Eigen::Vector2f noise = Eigen::Vector2f{random.normal(), random.normal()} * kPixelNoise / kFocal;
  return {seen.hnormalized().cast<float>() + noise, Eigen::Matrix2f::Identity() * kFocal / kPixelNoise, row,
          static_cast<float>(1 / seen.z())};
}

// Eight keyframes that sway past 300 points, and measure their depth if `depth_weight` is not 0.
LandmarkMap scene(const SelfCalibration& truth, float depth_weight) {
  Random random(1);
  LandmarkMap map;
  for (int i = 0; i < 8; ++i) {
    const Twist velocity{0.5, 0, 0, std::sin(2.0 * i), std::cos(3.0 * i), 0};
    const Pose pose = exp_se3({-0.2 * i, 0.05 * (i % 3), -0.1 * i, 0, 0.02 * i, 0});
    map.keyframes.push_back({.exposure = {pose, velocity * truth.readout}, .depth = 5, .velocity = velocity});
  }
  for (LandmarkId id = 0; id < 300; ++id) {
    map.landmarks.emplace_back().position = point_ahead(random);
    for (KeyframeId keyframe = 0; keyframe < map.keyframes.size(); ++keyframe) {
      Measurement measurement = measure(map.keyframes[keyframe].exposure, map.landmarks[id].position, random);
      measurement.inverse_depth += static_cast<float>(truth.depth_bias);
      measurement.depth_weight = depth_weight;
      map.observe(id, keyframe, measurement);
    }
  }
  return map;
}

void adjust_all(LandmarkMap& map) {
  std::vector<KeyframeId> all(map.keyframes.size());
  std::iota(all.begin(), all.end(), 0);
  adjust_bundle(map, all, 30);
}

TEST(Reprojection, DerivativesAgreeWithDifferences) {
  const Measurement measurement{{0.1F, -0.2F}, Eigen::Matrix2f{{400, 0}, {90, 300}}, 0, 0.3F, 50};
  const Eigen::Vector3d seen(0.4, -0.5, 2);
  const double w = 0.7;
  const double step = 1e-6;
  const Reprojection at(measurement, seen, w);
  for (int i = 0; i < 6; ++i) {
    const Pose move = exp_se3(Twist::Unit(i) * step);
    const Reprojection moved(measurement, move.linear() * seen + w * move.translation(), w);
    EXPECT_LT(((moved.error - at.error) / step - at.by_camera().col(i)).norm(), 1e-2) << i;
  }
  EXPECT_NEAR((Reprojection(measurement, seen, w + step).error - at.error).z() / step, at.by_w, 1e-4);
}

TEST(PoseFit, IgnoresWrongSightingsWithAStartOrWithout) {
  const LandmarkMap map = scene({}, 0);
  const Pose truth = map.keyframes[5].exposure.camera_from_world;
  std::vector<Sighting> sightings;
  for (LandmarkId id = 0; id < 300; ++id)
    sightings.push_back({id, map.landmarks[id % 5 < 2 ? (id + 7) % 300 : id].seen[5].measurement});

  const PoseFit near = fit_pose(map, sightings, {exp_se3({0.05, 0, 0.05, 0.01, -0.02, 0}) * truth}, 30);
  EXPECT_TRUE(within(near.exposure.camera_from_world, truth, 0.003, 0.05 * kDegree));
  EXPECT_NEAR(near.inliers.size(), 180, 3);
  const std::optional<PoseFit> anywhere = find_pose(map, sightings);
  ASSERT_TRUE(anywhere);
  EXPECT_TRUE(within(anywhere->exposure.camera_from_world, truth, 0.003, 0.05 * kDegree));
}

TEST(Bundle, UndoesADisturbanceAndDropsWrongMeasurements) {
  const LandmarkMap truth = scene({}, 300);
  LandmarkMap map = truth;
  Random random(2);
  for (Landmark& landmark : map.landmarks) landmark.position *= 1 + 0.02 * random.normal();
  for (KeyframeId id = 1; id < 8; ++id) {
    Pose& pose = map.keyframes[id].exposure.camera_from_world;
    pose = exp_se3(Twist::NullaryExpr([&] { return 0.004 * random.normal(); })) * pose;
  }
  map.landmarks[10].seen[3].measurement.ray.y() += 20 / kFocal;
  adjust_all(map);
  for (KeyframeId id = 0; id < 8; ++id) {
    EXPECT_TRUE(within(map.keyframes[id].exposure.camera_from_world,
                       truth.keyframes[id].exposure.camera_from_world, 0.005, 0.05 * kDegree))
        << id;
  }
  EXPECT_EQ(map.landmarks[10].seen.size(), 7);
  EXPECT_EQ(std::ranges::count(map.keyframes[3].landmarks, 10), 0);
}

TEST(Bundle, FindsTheReadoutTimeAndTheBiasOfDepth) {
  LandmarkMap map = scene({.readout = 0.025, .depth_bias = 0.004}, 1000);
  adjust_all(map);
  EXPECT_NEAR(map.calibration.readout, 0.025, 0.001);
  EXPECT_NEAR(map.calibration.depth_bias, 0.004, 0.0005);
}

TEST(PoseSystem, SolvesAsADenseMatrixDoes) {
  constexpr Eigen::Index kPoses = 12;
  Random random(1);
  PoseSystem system(kPoses);
  Eigen::MatrixXd dense = 1e-3 * Eigen::MatrixXd::Identity(6 * kPoses, 6 * kPoses);
  Eigen::VectorXd gradient(6 * kPoses);
  const auto add = [&](Eigen::Index row, Eigen::Index column, const Matrix6d& value) {
    system.block(static_cast<int>(row), static_cast<int>(column)) += value;
    dense.block<6, 6>(6 * row, 6 * column) += value;
  };
  for (Eigen::Index i = 0; i < kPoses; ++i) {
    system.gradient(static_cast<int>(i)) = gradient.segment<6>(6 * i) = Twist::Constant(random.normal());
    add(i, i, 40 * Matrix6d::Identity());
    for (const Eigen::Index other : {i - 1, i / 3 - 1}) {
      if (other >= 0) add(i, other, Matrix6d::NullaryExpr([&] { return double{random.normal()}; }));
    }
  }
  EXPECT_TRUE(system.solve(0).value().isApprox(-dense.llt().solve(gradient), 1e-10));
  add(3, 3, -100 * Matrix6d::Identity());
  EXPECT_FALSE(system.solve(0));
}

TEST(Bundle, GivesADepthCameraNoBias) {
  LandmarkMap map = scene({.depth_bias = 0.004}, 1000);
  map.calibration.finds_bias = false;
  adjust_all(map);
  EXPECT_EQ(map.calibration.depth_bias, 0);
}

TEST(Bundle, ALinkPlacesAKeyframeThatSawNothing) {
  LandmarkMap map = scene({}, 300);
  const Pose step = exp_se3({0.1, 0, 0.2, 0, 0.1, 0});
  map.keyframes.push_back({.exposure = map.keyframes.back().exposure});
  map.links.push_back({7, 8, step, Matrix6d::Identity() * 1e4});
  adjust_all(map);
  EXPECT_TRUE(within(
      map.keyframes[7].exposure.camera_from_world * map.keyframes[8].exposure.camera_from_world.inverse(),
      step, 1e-3, 1e-3));
}

std::vector<RayPair> pairs_of(const Twist& motion, bool planar) {
  Random random(3);
  std::vector<RayPair> pairs;
  for (int i = 0; i < 200; ++i) {
    Eigen::Vector3d point = point_ahead(random);
    if (planar) point *= 5 / (point.z() + 0.3 * point.y());
    const Eigen::Vector3d other = i % 10 == 0 ? point_ahead(random) : point;
    pairs.push_back({measure({}, point, random), measure({exp_se3(motion)}, other, random), i});
  }
  return pairs;
}

TEST(TwoViews, FindTheMotionInGeneralAndPlanarScenes) {
  const Twist motion{1.5, 0.2, 0.1, 0.01, -0.2, 0.02};
  for (const bool planar : {false, true}) {
    const std::vector<Pose> poses = relative_poses(pairs_of(motion, planar));
    ASSERT_FALSE(poses.empty()) << planar;
    const Pose* found = poses.data();
    EXPECT_GT(found->translation().normalized().dot(exp_se3(motion).translation().normalized()),
              std::cos(2 * kDegree));
    EXPECT_LT(rotation_angle(found->inverse() * exp_se3(motion)), 0.3 * kDegree);
  }
}

TEST(TwoViews, GiveBothMotionsOfAPlaneThatEitherSlantsAlike) {
  const Twist motion{0.4, 0.3, -2, 0, 0, 0};
  EXPECT_EQ(relative_poses(pairs_of(motion, true)).size(), 2);
  EXPECT_EQ(relative_poses(pairs_of(motion, false)).size(), 1);
}

TEST(TwoViews, LetTheViewsBetweenThemChooseAPlanesMotion) {
  const Twist motion{0.4, 0.3, -2, 0, 0, 0};
  const std::vector<std::vector<RayPair>> earlier{pairs_of({0.6, 0, -0.5, 0, 0, 0}, true),
                                                  pairs_of({0.6, -0.4, -1.2, 0, 0, 0}, true)};
  const std::vector<Pose> poses = relative_poses(pairs_of(motion, true), earlier);
  ASSERT_EQ(poses.size(), 1);
  EXPECT_LT(rotation_angle(poses.front()), 0.3 * kDegree);
}

TEST(TwoViews, WaitOutAPureRotation) {
  for (const bool planar : {false, true})
    EXPECT_TRUE(relative_poses(pairs_of({0, 0, 0, 0.05, 0.2, 0.1}, planar)).empty());
}

}  // namespace
}  // namespace cairn
