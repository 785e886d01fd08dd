#include "cairn/lidar/odometry.h"

#include <gmock/gmock.h>

#include "light_scenario.h"

namespace cairn {
namespace {

// Runs odometry and compares it with the truth at the middle of each sweep.
class Drive {
 public:
  explicit Drive(const sim::Simulation& simulation, const Options& options = {})
      : simulation_(simulation), options_(options), preprocess_(options) {}

  Tracking add(Scan raw, std::optional<Stamp> claimed = {}) {
    const Stamp true_stamp = raw.stamp;
    raw.stamp = claimed.value_or(true_stamp);
    const PreparedScan scan = preprocess_(std::move(raw));
    const Pose truth = simulation_.world_from_sensor(true_stamp + (scan.tracking.stamp - scan.stamp));
    if (!odometry_) {
      odometry_.emplace(scan.scales, options_);
      odom_from_world_ = truth.inverse();
    }
    Tracking tracking = odometry_->track(scan);
    if (!tracking.lost.empty()) return tracking;
    odometry_->map(scan, tracking);
    worst_ = std::max(
        worst_, ((odom_from_world_ * truth).translation() - tracking.odom_from_sensor.translation()).norm());
    return tracking;
  }

  void track(std::size_t first, std::size_t end, std::size_t step = 1) {
    for (std::size_t i = first; i < end; i += step)
      ASSERT_EQ(add(simulation_.scan(i)).lost, "") << "frame " << i;
  }

  [[nodiscard]] double worst_error() const { return worst_; }

 private:
  const sim::Simulation& simulation_;
  Options options_;
  Preprocessor preprocess_;
  std::optional<Odometry> odometry_;
  Pose odom_from_world_ = Pose::Identity();
  double worst_ = 0;
};

TEST(Odometry, TracksADriveThatStartsAtFullSpeed) {
  const sim::Simulation town(light_scenario("town", 50));
  Drive drive(town);
  drive.track(0, town.size());
  EXPECT_LT(drive.worst_error(), 0.08);
}

TEST(Odometry, DeskewingIsWhatMakesAHandheldWalkExact) {
  const sim::Simulation rooms(light_scenario("rooms", 12));
  Drive deskewing(rooms);
  deskewing.track(0, rooms.size());
  Drive raw(rooms, {.deskew = false});
  for (std::size_t i = 0; i < rooms.size(); ++i) {
    // Restamped at the middle of the sweep, which is the best that a skewed scan can tell.
    Scan scan = rooms.scan(i);
    scan.stamp -= from_seconds(0.05);
    raw.add(std::move(scan));
  }
  EXPECT_LT(deskewing.worst_error(), 0.04);
  EXPECT_LT(deskewing.worst_error(), raw.worst_error() / 2);
}

TEST(Odometry, TracksATwoHertzSensorThroughCorners) {
  const sim::Simulation town(light_scenario("town", 250));
  Drive drive(town);
  drive.track(0, town.size(), 5);
  EXPECT_LT(drive.worst_error(), 0.5);
}

TEST(Odometry, GoesOnAfterDroppedScans) {
  const sim::Simulation town(light_scenario("town", 60));
  Drive drive(town);
  drive.track(0, 15);
  drive.track(35, 45);
  EXPECT_LT(drive.worst_error(), 0.15);
}

TEST(Odometry, GoesOnAfterAStopOrAJumpOfTheClock) {
  const sim::Simulation town(light_scenario("town", 30));
  for (const double jump : {30.0, 1e9, -1000.0}) {
    Drive drive(town);
    drive.track(0, 10);
    for (std::size_t i = 10; i < 20; ++i)
      ASSERT_EQ(drive.add(town.scan(i), town.stamp(i) + from_seconds(jump)).lost, "");
    EXPECT_LT(drive.worst_error(), 0.1) << jump;
  }
}

TEST(Odometry, WidensItsSearchAfterASuddenTurn) {
  const sim::Simulation town(light_scenario("town", 20));
  Drive drive(town);
  drive.track(0, 10);
  Scan turned = town.scan(10);
  for (Eigen::Vector3f& point : turned.points)
    point = Eigen::AngleAxisf(50 * kDegree, Eigen::Vector3f::UnitZ()) * point;
  const Tracking tracking = drive.add(turned);
  EXPECT_EQ(tracking.lost, "");
  EXPECT_TRUE(tracking.widened);
  EXPECT_NEAR(rotation_angle(tracking.odom_from_sensor) / kDegree, 50, 2);
}

TEST(Odometry, SaysThatAScanOfAnotherPlaceIsLostAndGoesOn) {
  const sim::Simulation town(light_scenario("town", 30));
  Drive drive(town);
  drive.track(0, 10);
  EXPECT_THAT(drive.add(sim::Simulation(light_scenario("town", 30, 7)).scan(10)).lost,
              testing::HasSubstr("the map"));
  drive.track(11, 20);
  EXPECT_LT(drive.worst_error(), 0.08);
}

TEST(Odometry, KeepsItsSpeedInABareTunnelAndReportsTheAxis) {
  sim::World world;
  world.mesh.add_box(Pose::Identity(), {-300, -3, 0}, {300, 3, 4});
  for (int i = -3; i < 3; ++i)
    world.mesh.add_box(sim::upright({2.5 * i, i % 2 == 0 ? 2 : -3}), {0, 0, 0}, {1, 1, 3});
  world.sensor = {[](double seconds) { return sim::upright({4 * seconds, 0}, 1.5); }, 10};
  sim::Scenario scenario = light_scenario("rooms", 0);
  scenario.lidar = {.beams = 32, .columns = 512, .lowest_deg = -45, .highest_deg = 45, .max_range_m = 15};
  const sim::Simulation tunnel(world, scenario);
  Drive drive(tunnel);
  drive.track(0, 99);
  const Tracking last = drive.add(tunnel.scan(99));
  ASSERT_EQ(last.registration.unobserved.size(), 1);
  EXPECT_GT(std::abs(last.registration.unobserved[0].x()), 0.99);
  EXPECT_LT(drive.worst_error(), 2);  // Of 40 m, the last 20 with nothing to see.
}

}  // namespace
}  // namespace cairn
