#include "cairn/map/local_map.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <functional>

#include "cairn/core/random.h"
#include "cairn/map/thinning.h"
#include "cairn/sim/simulation.h"

namespace cairn {
namespace {

using Eigen::Vector3f;

sim::Scenario trip(const std::string& scene, double metres) {
  return {.scene = scene, .length_m = metres, .moving_objects = false, .motion_distortion = false};
}

// Integrates every `stride`th scan at its true pose, and returns the last one's number.
std::size_t map_trip(LocalMap& map, const sim::Simulation& simulation, std::size_t stride) {
  std::size_t frame = 0;
  for (; frame < simulation.size(); frame += stride) {
    map.integrate(thinned(simulation.scan(frame), map.field().voxel_size() / 2).points,
                  simulation.world_from_sensor(simulation.stamp(frame)));
  }
  return frame - stride;
}

std::vector<FieldValue> values_at(const LocalMap& map, Points points,
                                  const Pose& odom_from_points = Pose::Identity()) {
  const Pose field_from_points = map.odom_from_field().inverse() * odom_from_points;
  for (Vector3f& point : points) point = (field_from_points * point.cast<double>()).cast<float>();
  std::vector<FieldValue> values(points.size());
  map.field().evaluate(points, values);
  return values;
}

struct SurfaceFit {
  double covered;  // The share of the points at which the field is known.
  double error;    // Its mean size at those, in voxels.
};

SurfaceFit fit_of(const LocalMap& map, const Points& surface,
                  const Pose& odom_from_points = Pose::Identity()) {
  double known = 0;
  double sum = 0;
  for (const FieldValue& value : values_at(map, surface, odom_from_points)) {
    known += value.known() ? 1 : 0;
    sum += value.known() ? std::abs(value.distance) : 0;
  }
  return {known / static_cast<double>(surface.size()), sum / known / map.field().voxel_size()};
}

// A square of wall across x, 4 m on a side, that bulges by 5 cm.
Points wall(float x, float noise = 0, std::uint64_t seed = 0) {
  Random random(seed);
  Points points(2000);
  for (Vector3f& point : points) {
    const float y = random.uniform(-2, 2);
    const float z = random.uniform(-2, 2);
    point = {x + 0.05F * std::sin(3 * z) + noise * random.normal(), y, z};
  }
  return points;
}

void expect_true_surface(const std::string& scene, double metres, float voxel, std::size_t stride) {
  sim::Scenario scenario = trip(scene, metres);
  const sim::Simulation simulation(scenario);
  LocalMap map(voxel, true);
  const std::size_t frame = map_trip(map, simulation, stride) - stride / 2;

  // From the truth to the field, on a scan with no noise that was not mapped.
  scenario.lidar = sim::default_lidar(scene);
  scenario.lidar->noise_m = 0;
  const SurfaceFit fit = fit_of(map, thinned(sim::Simulation(scenario).scan(frame), voxel).points,
                                simulation.world_from_sensor(simulation.stamp(frame)));
  EXPECT_GT(fit.covered, 0.9);
  EXPECT_LT(fit.error, 0.25);

  // From the field's zero level to the truth.
  Points centres;
  for (const NeuralPoint& point : map.field().points()) {
    if (point.has_surface()) centres.push_back(point.position);
  }
  const std::vector<FieldValue> values = values_at(map, centres, map.odom_from_field());
  double sum = 0;
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const Vector3f on_surface = centres[i] - values[i].distance * values[i].normal.normalized();
    sum += simulation.distance_to_surface(map.odom_from_field() * on_surface.cast<double>());
  }
  EXPECT_LT(sum / static_cast<double>(centres.size()), 0.25 * voxel);
}

TEST(LocalMap, LiesWithinAQuarterOfAVoxelOfATown) { expect_true_surface("town", 30, 0.5F, 2); }
TEST(LocalMap, LiesWithinAQuarterOfAVoxelOfRooms) { expect_true_surface("rooms", 5, 0.15F, 4); }

TEST(LocalMap, IsTheSameAtAnyThreadCount) {
  const sim::Simulation simulation(trip("town", 6));
  std::array<LocalMap, 2> maps{LocalMap(0.5F, true), LocalMap(0.5F, true)};
  tbb::task_arena(1).execute([&] { map_trip(maps[0], simulation, 1); });
  map_trip(maps[1], simulation, 1);
  const auto same = [](const NeuralPoint& a, const NeuralPoint& b) {
    return a.position == b.position && a.orientation == b.orientation && a.feature == b.feature;
  };
  EXPECT_TRUE(std::ranges::equal(maps[0].field().points(), maps[1].field().points(), same));
}

TEST(LocalMap, LaterScansDoNotMakeItForgetASurface) {
  LocalMap map(0.4F, true);
  for (int scan = 0; scan < 20; ++scan) map.integrate(wall(6, 0.02F, scan), Pose::Identity());
  const Points truth = wall(6);
  const SurfaceFit before = fit_of(map, truth);
  ASSERT_LT(before.error, 0.05);

  // Only thin strips are seen from now on, and each point's feature serves the surface between them too.
  for (int scan = 20; scan < 320; ++scan) {
    Points strips = wall(6, 0.04F, scan);
    std::erase_if(strips, [](const Vector3f& point) { return std::fmod(point.z() + 2, 0.8F) > 0.1F; });
    map.integrate(strips, Pose::Identity());
  }
  const SurfaceFit after = fit_of(map, truth);
  EXPECT_EQ(after.covered, 1);
  EXPECT_LT(after.error, before.error + 0.005);
}

// Maps a wall 6 m ahead, then moves along x and sees only one behind. Returns how far the sensor had gone
// when the first wall had left, which it must do whole, and in the frame of a scan that saw it.
double metres_until_wall_leaves(const std::function<double(int)>& x_at_step) {
  LocalMap map(0.4F, false);
  const Pose start(Eigen::Translation3d(0, 50, 0));
  for (int scan = 0; scan < 5; ++scan) map.integrate(wall(6, 0.01F, scan), start);
  std::size_t points = map.snapshot().size();
  double metres = 0;
  for (int step = 1; step < 500; ++step) {
    metres += std::abs(x_at_step(step) - x_at_step(step - 1));
    const auto left = map.integrate(wall(-6), start * Eigen::Translation3d(x_at_step(step), 0, 0));
    for (const auto& [anchor, classes, point] : left) {
      --points;
      EXPECT_LT(anchor, 5);
      EXPECT_NEAR(point.position.x(), 6, 0.1);
      EXPECT_LT(std::abs(point.position.y()), 2.01);
      EXPECT_LT(point.normal().x(), -0.9);
    }
    if (fit_of(map, wall(6), start).covered == 0) break;
  }
  EXPECT_EQ(points, 0);
  return metres;
}

// The wall's corners are 6.6 m away, so the map's radius is about 7.9 m.
TEST(LocalMap, PointsLeaveBeyondItsRadius) {
  EXPECT_NEAR(metres_until_wall_leaves([](int step) { return -0.1 * step; }), 2, 0.4);
}

TEST(LocalMap, PointsInRangeLeaveAfterTwoRadiiOfTravel) {
  EXPECT_NEAR(metres_until_wall_leaves([](int step) { return 0.1 * (step % 2); }), 15.8, 0.6);
}

// How many neural points float clear of everything that stands still.
std::size_t ghosts(const LocalMap& map, const sim::Simulation& simulation) {
  return std::ranges::count_if(map.field().points(), [&](const NeuralPoint& point) {
    return point.has_surface() &&
           simulation.distance_to_surface(map.odom_from_field() * point.position.cast<double>()) > 0.3;
  });
}

// The sensor rolls through a walled yard for 4 s, and a car passes it the other way.
sim::Simulation yard_with_car(const sim::Lidar& lidar) {
  sim::World world;
  world.mesh.add_box(Pose::Identity(), {-20, -12, 0}, {20, 12, 8});
  world.sensor = {[](double seconds) { return sim::upright({seconds, 0}, 1.8); }, 4};
  world.movers.push_back({sim::Body::kCar,
                          {[](double seconds) {
                             return sim::upright({15 - 7 * seconds, 6});
                           },
                           4}});
  return {world, {.lidar = lidar, .motion_distortion = false}};
}

void expect_no_trail(const sim::Lidar& lidar) {
  const sim::Simulation simulation = yard_with_car(lidar);
  LocalMap filtered(0.5F, true);
  LocalMap unfiltered(0.5F, false);
  map_trip(filtered, simulation, 1);
  map_trip(unfiltered, simulation, 1);
  const std::size_t kept = ghosts(filtered, simulation);
  const std::size_t all = ghosts(unfiltered, simulation);
  EXPECT_GT(all, 200);
  EXPECT_LT(kept, all / 3);
  EXPECT_GT(filtered.field().points().size() - kept, (unfiltered.field().points().size() - all) * 99 / 100);
  EXPECT_GT(filtered.moving_points(), 0);
  EXPECT_EQ(unfiltered.moving_points(), 0);
}

TEST(LocalMap, TheFilterKeepsMovingObjectsOutAndTheRestIn) { expect_no_trail(sim::default_lidar("town")); }
TEST(LocalMap, TheFilterWorksWithBeamsThreeDegreesApart) { expect_no_trail(sim::default_lidar("rooms")); }

TEST(LocalMap, WhatIsTakenAwayIsErasedOnceSeenThrough) {
  Points box = wall(3);
  std::erase_if(box, [](const Vector3f& point) { return point.tail<2>().cwiseAbs().maxCoeff() > 0.5F; });
  Points background;
  for (int seed = 0; seed < 10; ++seed) std::ranges::copy(wall(6, 0, seed), std::back_inserter(background));
  LocalMap map(0.2F, true);
  for (int scan = 0; scan < 30; ++scan) map.integrate(box, Pose::Identity());
  ASSERT_EQ(fit_of(map, box).covered, 1);
  for (int scan = 0; scan < 12; ++scan) EXPECT_TRUE(map.integrate(background, Pose::Identity()).empty());
  EXPECT_EQ(fit_of(map, box).covered, 0);
}

TEST(LocalMap, RecentringFarFromTheOriginKeepsTheSurface) {
  // A float has steps of 3 cm out here. The sensor slides 1 m along the wall, across the limit for
  // recentring.
  constexpr float kFine = 0.25F;
  const Pose far(Eigen::Translation3d(400'000.3, -300'000, 20));
  LocalMap map(kFine, true);
  map.integrate(wall(6), far);
  const Pose first_field = map.odom_from_field();
  const Pose near_limit = first_field * Eigen::Translation3d(0, 4000 * kFine - 0.5, 0);
  for (int scan = 0; scan < 10; ++scan) map.integrate(wall(6, 0.01F, scan), near_limit);
  ASSERT_TRUE(map.odom_from_field().matrix() == first_field.matrix());
  const SurfaceFit before = fit_of(map, wall(6), near_limit);
  ASSERT_LT(before.error, 0.05);

  map.integrate(wall(-6), near_limit * Eigen::Translation3d(0, 1, 0));
  EXPECT_LT((map.odom_from_field().translation() - near_limit.translation()).norm(), 2);
  const SurfaceFit after = fit_of(map, wall(6), near_limit);
  EXPECT_EQ(after.covered, 1);
  EXPECT_NEAR(after.error, before.error, 1e-3);
}

}  // namespace
}  // namespace cairn
