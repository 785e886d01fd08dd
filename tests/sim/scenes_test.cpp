#include <gtest/gtest.h>

#include "cairn/sim/simulation.h"

namespace cairn::sim {
namespace {

/// Metres travelled.
struct Mileage {
  double total = 0;
  double same_way = 0;  ///< Within `radius` of an earlier pass, facing the same way.
  double reversed = 0;
};

Mileage mileage(const Trajectory& truth, double radius) {
  Mileage sum;
  constexpr std::size_t kRecent = 100;
  for (std::size_t i = 1; i < truth.size(); ++i) {
    const Pose& now = truth[i].world_from_sensor;
    const double step = (now.translation() - truth[i - 1].world_from_sensor.translation()).norm();
    sum.total += step;
    for (std::size_t j = 0; j + kRecent < i; ++j) {
      const Pose& then = truth[j].world_from_sensor;
      if ((now.translation() - then.translation()).norm() > radius) continue;
      const double alike = now.linear().col(0).dot(then.linear().col(0));
      if (alike > 0.9) sum.same_way += step;
      if (alike < -0.9) sum.reversed += step;
      break;
    }
  }
  return sum;
}

Twist velocity(const Simulation& simulation, Stamp stamp) {
  const Pose before = simulation.world_from_sensor(stamp - from_seconds(1e-3));
  return log_se3(before.inverse() * simulation.world_from_sensor(stamp)) / 1e-3;
}

class EveryScene : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Scenes, EveryScene, testing::ValuesIn(scene_names()),
                         [](const auto& scene) { return scene.param; });

TEST_P(EveryScene, TruePosesPutStaticPointsOnTheSurface) {
  Lidar lidar = default_lidar(GetParam());
  lidar.columns = 64;
  lidar.noise_m = 0;
  const Simulation simulation({.scene = GetParam(), .length_m = 30, .lidar = lidar});
  const auto [scan, moving] = simulation.labelled_scan(simulation.size() - 1);
  EXPECT_GT(scan.points.size(), lidar.beams * lidar.columns * 3 / 4);
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    if (moving[i]) continue;
    const Pose pose = simulation.world_from_sensor(scan.stamp + from_seconds(scan.times[i]));
    ASSERT_LT(simulation.distance_to_surface(pose * scan.points[i].cast<double>()), 1e-4) << i;
  }
}

TEST_P(EveryScene, SensorKeepsClearOfEverything) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Simulation simulation({.scene = GetParam(), .seed = seed});
    for (const auto& [stamp, pose] : simulation.truth()) {
      ASSERT_GT(simulation.distance_to_surface(pose.translation()), 0.3) << seed << ' ' << to_seconds(stamp);
    }
  }
}

TEST_P(EveryScene, ShortTripIsTheStartOfALongOne) {
  const Simulation brief({.scene = GetParam(), .length_m = 20});
  const Simulation longer({.scene = GetParam(), .length_m = 900});
  EXPECT_NEAR(mileage(brief.truth(), 0).total, 20, 1);
  const Stamp last = brief.stamp(brief.size() - 10);
  EXPECT_LT(log_se3(brief.world_from_sensor(last).inverse() * longer.world_from_sensor(last)).norm(), 0.02);
}

TEST(Scenes, MovingObjectsShowUnlessSwitchedOff) {
  for (const char* scene : {"town", "rooms"}) {
    Scenario scenario{.scene = scene, .length_m = 20};
    EXPECT_GT(std::ranges::count(Simulation(scenario).labelled_scan(10).moving, true), 10) << scene;
    scenario.moving_objects = false;
    EXPECT_EQ(std::ranges::count(Simulation(scenario).labelled_scan(10).moving, true), 0) << scene;
  }
}

TEST(Town, DriveStartsAtFullSpeedAndSlowsForCorners) {
  const Simulation town({.scene = "town"});
  EXPECT_NEAR(velocity(town, Stamp{}).x(), 10, 0.05);
  double slowest = 10;
  for (std::size_t frame = 0; frame < town.size(); ++frame) {
    const Twist twist = velocity(town, town.stamp(frame));
    slowest = std::min(slowest, twist.x());
    ASSERT_LT(std::abs(twist.x() * twist[5]), 3.5) << "side acceleration at frame " << frame;
  }
  EXPECT_NEAR(slowest, 4, 0.5);
}

TEST(Town, RouteRevisitsStreetsBothWays) {
  const Trajectory truth = Simulation({.scene = "town"}).truth();
  const Mileage same_street = mileage(truth, 4);
  EXPECT_NEAR(same_street.total, 600, 60);
  EXPECT_GT(same_street.same_way, 30);
  EXPECT_GT(same_street.reversed, 70);
  EXPECT_EQ(mileage(truth, 2).reversed, 0) << "the reversed pass is in the other lane";
}

TEST(Town, LongDriveCoversNewGround) {
  const Mileage driven = mileage(Simulation({.scene = "town", .length_m = 2000}).truth(), 4);
  EXPECT_NEAR(driven.total, 2000, 2);
  EXPECT_LT(driven.same_way + driven.reversed, 200);
}

TEST(Blocks, RepeatExactlyAndAreRevisitedOnce) {
  const Simulation blocks({.scene = "blocks"});
  for (int x = 0; x < 66; ++x) {
    ASSERT_NEAR(blocks.distance_to_surface({x + 0.0, 8, 3}), blocks.distance_to_surface({x + 66.0, 74, 3}),
                1e-4);
  }
  const Mileage driven = mileage(blocks.truth(), 4);
  EXPECT_NEAR(driven.same_way, 45, 15);
  EXPECT_EQ(driven.reversed, 0);
}

TEST(Rooms, WalkTurnsBrisklyAndEndsInALoop) {
  const Simulation rooms({.scene = "rooms"});
  const Mileage walked = mileage(rooms.truth(), 0.5);
  EXPECT_GT(walked.total, 110);
  EXPECT_GT(walked.same_way, 4);
  double quickest = 0;
  for (std::size_t frame = 0; frame < rooms.size(); ++frame) {
    quickest = std::max(quickest, velocity(rooms, rooms.stamp(frame)).tail<3>().norm());
  }
  EXPECT_NEAR(quickest / kDegree, 90, 10);
}

TEST(Corridor, LooksTheSameAllAlongItsAxis) {
  const Simulation corridor({.scene = "corridor"});
  for (int x = -100; x < 210; ++x) ASSERT_NEAR(corridor.distance_to_surface({x + 0.0, 0.5, 1.4}), 1, 1e-9);
}

}  // namespace
}  // namespace cairn::sim
