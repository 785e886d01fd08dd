#include "cairn/sim/simulation.h"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include "refusal.h"

namespace cairn::sim {
namespace {

/// The sensor goes along x at `speed`, 1.15 m above the floor of a hall that is 40 m square and 5 m high.
World hall(double speed) {
  World world;
  world.mesh.add_box(Pose::Identity(), {-20, -20, 0}, {20, 20, 5});
  world.sensor = {[speed](double seconds) { return upright({speed * seconds, 0}, 1.15); }, 1};
  return world;
}

/// One level beam.
Scenario ring(int columns, double noise = 0) {
  return {.lidar =
              Lidar{.beams = 1, .columns = columns, .lowest_deg = 0, .highest_deg = 0, .noise_m = noise}};
}

TEST(Simulation, CastsEachColumnFromThePoseAtItsOwnTime) {
  const Scan scan = Simulation(hall(10), ring(4)).scan(5);
  EXPECT_EQ(scan.frame, 5);
  EXPECT_EQ(scan.stamp, from_seconds(0.5));
  EXPECT_THAT(scan.times, testing::Pointwise(testing::FloatNear(1e-7), {-0.075F, -0.05F, -0.025F, 0.0F}));
  const Points left_front_right_back{{0, 20, 0}, {15.5, 0, 0}, {0, -20, 0}, {-25, 0, 0}};
  ASSERT_EQ(scan.points.size(), 4);
  for (int i = 0; i < 4; ++i) EXPECT_LT((scan.points[i] - left_front_right_back[i]).norm(), 1e-4) << i;
}

TEST(Simulation, WithoutDistortionTakesTheWholeSweepAtItsStamp) {
  Scenario scenario = ring(4);
  scenario.motion_distortion = false;
  const Scan scan = Simulation(hall(10), scenario).scan(5);
  EXPECT_TRUE(scan.times.empty());
  EXPECT_NEAR(scan.points.at(1).x(), 15, 1e-4);
}

TEST(Simulation, DropsReturnsOutOfRange) {
  Scenario scenario = ring(4);
  scenario.lidar = {
      .beams = 1, .columns = 4, .lowest_deg = 0, .highest_deg = 0, .min_range_m = 16, .max_range_m = 24};
  EXPECT_THAT(Simulation(hall(10), scenario).scan(5).times,
              testing::Pointwise(testing::FloatNear(1e-7), {-0.075F, -0.025F}));
}

TEST(Simulation, RangeNoiseHasTheChosenSpreadAndIsNewInEachScan) {
  const Points exact = Simulation(hall(0), ring(4000)).scan(0).points;
  const Simulation noisy(hall(0), ring(4000, 0.05));
  const Points measured = noisy.scan(0).points;
  ASSERT_EQ(measured.size(), 4000);
  Eigen::ArrayXd errors(4000);
  for (int i = 0; i < 4000; ++i) errors[i] = measured[i].norm() - exact[i].norm();
  EXPECT_NEAR(errors.mean(), 0, 0.003);
  EXPECT_NEAR(std::sqrt(errors.square().mean()), 0.05, 0.002);
  EXPECT_NE(noisy.scan(1).points, measured);
}

TEST(Simulation, SeesAMoverWhereItIsWhenTheBeamPasses) {
  World world = hall(0);
  world.admit({Body::kPerson, {[](double seconds) { return upright({12 + 10 * seconds, 0}); }, 1}});
  const LabelledScan seen = Simulation(world, ring(4)).labelled_scan(5);
  EXPECT_THAT(seen.moving, testing::ElementsAre(false, true, false, false));
  constexpr double kHalfChest = 0.16;
  EXPECT_NEAR(seen.scan.points.at(1).x(), 16.5 - kHalfChest, 1e-4);
}

TEST(Simulation, TurnsAwayAMoverThatWouldHitTheSensor) {
  World world = hall(10);
  world.admit({Body::kCar, {[](double seconds) { return upright({15 - 10 * seconds, 0}); }, 1}});
  EXPECT_EQ(world.movers.size(), 0);
  world.admit({Body::kCar, {[](double seconds) { return upright({15 - 10 * seconds, 3.5}); }, 1}});
  EXPECT_EQ(world.movers.size(), 1);
}

TEST(Simulation, MeasuresDistanceToFacesEdgesAndCorners) {
  const Simulation simulation(hall(0), ring(4));
  EXPECT_NEAR(simulation.distance_to_surface({3, 7, 1.25}), 1.25, 1e-12);
  EXPECT_NEAR(simulation.distance_to_surface({23, 7, 9}), 5, 1e-12);
  EXPECT_NEAR(simulation.distance_to_surface({21, -22, -2}), 3, 1e-12);
}

TEST(Simulation, TruthHoldsThePoseAtEveryStamp) {
  const Trajectory truth = Simulation(hall(10), ring(4)).truth();
  ASSERT_EQ(truth.size(), 11);
  EXPECT_EQ(truth[7].stamp, from_seconds(0.7));
  EXPECT_TRUE(truth[7].world_from_sensor.isApprox(upright({7, 0}, 1.15)));
}

TEST(Simulation, DependsOnTheSeedButNotOnThreads) {
  const auto render = [](std::uint64_t seed, int threads) {
    return tbb::task_arena(threads).execute(
        [&] { return Simulation({.seed = seed, .length_m = 5}).scan(2); });
  };
  const Points points = render(1, 1).points;
  EXPECT_TRUE(points == render(1, 2).points);
  EXPECT_FALSE(points == render(2, 2).points);
}

TEST(Simulation, RefusesNonsenseAndSaysWhatWouldDo) {
  const auto refused = [](const Scenario& scenario, const char* advice) {
    EXPECT_THAT(refusal([&] { return Simulation(scenario); }), testing::HasSubstr(advice));
  };
  refused({.scene = "moon"}, "town, blocks, rooms, corridor");
  refused({.length_m = -1}, "up to 10000 m");
  refused({.scene = "corridor", .lidar = Lidar{.beams = 0}}, "1 to 1024 beams");
  refused({.scene = "corridor", .lidar = Lidar{.lowest_deg = 20}}, "rising span");
  refused({.scene = "corridor", .lidar = Lidar{.rate_hz = 0}}, "1 Hz or more");
}

}  // namespace
}  // namespace cairn::sim
