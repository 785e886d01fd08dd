#include <gtest/gtest.h>

#include "cairn/features/extractor.h"
#include "cairn/sim/camera_simulation.h"

namespace cairn::sim {
namespace {

class ShortLoop : public testing::TestWithParam<CameraMode> {
 protected:
  /// The loop as an exact depth camera sees it.
  static CameraSimulation with_depth() {
    CameraScenario scenario = short_loop(GetParam());
    scenario.mode = CameraMode::kRgbd;
    scenario.depth_noise_m = 0;
    scenario.max_depth_m = 200;
    return CameraSimulation(scenario);
  }
};
INSTANTIATE_TEST_SUITE_P(Scenes, ShortLoop, testing::Values(CameraMode::kRgbd, CameraMode::kStereo),
                         [](const auto& mode) { return short_loop(mode.param).scene; });

struct Matches {
  int found = 0;
  int right = 0;  ///< Within 3 pixels of where the truth puts them.
};

/// ORB points of frame `a` whose nearest descriptor in frame `b` is close, and clearly the nearest.
Matches match(const CameraSimulation& simulation, std::size_t a, std::size_t b) {
  const auto orb = make_extractor("orb");
  const Frame first = simulation.frame(a);
  const Features from = orb->extract(first.grey, 500);
  const Features to = orb->extract(simulation.frame(b).grey, 500);
  const Camera& camera = simulation.rig().camera;
  const Pose b_from_a =
      simulation.world_from_sensor(simulation.stamp(b)).inverse() * simulation.world_from_sensor(first.stamp);
  Matches matches;
  for (std::size_t i = 0; i < from.keypoints.size(); ++i) {
    std::vector<std::pair<int, std::size_t>> nearest(to.keypoints.size());
    for (std::size_t j = 0; j < nearest.size(); ++j)
      nearest[j] = {hamming(from.descriptors[i], to.descriptors[j]), j};
    std::ranges::partial_sort(nearest, nearest.begin() + 2);
    if (nearest[0].first > 50 || nearest[0].first > 0.75 * nearest[1].first) continue;
    ++matches.found;
    const Eigen::Vector2d pixel = from.keypoints[i].pixel.cast<double>();
    const double depth = first.depth.row(static_cast<int>(std::lround(pixel.y())))[std::lround(pixel.x())];
    const Eigen::Vector3d point = depth * camera.ray(pixel).homogeneous();
    const Eigen::Vector2d expected = camera.pixel((b_from_a * point).hnormalized());
    if ((expected - to.keypoints[nearest[0].second].pixel.cast<double>()).norm() < 3) ++matches.right;
  }
  return matches;
}

TEST_P(ShortLoop, MovesSmoothlyAndEndsOverItsStart) {
  const Trajectory truth = with_depth().truth();
  ASSERT_EQ(truth.size(), 236);
  const auto between = [&](std::size_t a, std::size_t b) {
    return truth[a].world_from_sensor.inverse() * truth[b].world_from_sensor;
  };
  const double stride = between(0, 1).translation().norm();
  for (std::size_t i = 1; i < truth.size(); ++i) {
    EXPECT_LT(rotation_angle(between(i - 1, i)), 3 * kDegree) << i;
    EXPECT_NEAR(between(i - 1, i).translation().norm(), stride, 0.35 * stride) << i;
    if (i >= 200) {
      EXPECT_TRUE(within(between(i - 200, i), Pose::Identity(), 3 * stride, 7 * kDegree)) << i;
    }
  }
}

TEST_P(ShortLoop, OrbMatchesNeighboursAndRevisitsButNotOtherPlaces) {
  const CameraSimulation simulation = with_depth();
  for (const std::size_t frame : {5, 30}) {
    const Matches next = match(simulation, frame, frame + 1);
    EXPECT_GT(next.right, 120);
    EXPECT_GT(next.right, 0.85 * next.found);
    EXPECT_GT(match(simulation, frame, frame + 200).right, 60);
    EXPECT_LT(match(simulation, frame, frame + 100).found, 25);
  }
}

}  // namespace
}  // namespace cairn::sim
