#include <gmock/gmock.h>

#include <cstdio>

#include "cairn/eval/evaluate.h"
#include "cairn/sim/camera_simulation.h"
#include "cairn/sim/motion_sensors.h"
#include "cairn/slam/camera_slam.h"
#include "cairn/slam/slam.h"
#include "light_scenario.h"

namespace cairn {
namespace {

using testing::HasSubstr;

const Pose kBodyFromImu = exp_se3({0.05, -0.03, -0.08, 0.3, -1.2, 2});

// A walk on which the hand swings at up to `gain` times 200 degrees a second, after two seconds of working up
// to that.
sim::World swinging_walk(double length, double gain = 1) {
  sim::World world = sim::make_world({.scene = "rooms", .length_m = length, .moving_objects = false});
  world.sensor.world_from_body = [walk = world.sensor.world_from_body, gain](double seconds) {
    const double vigour = gain * std::pow(std::sin(std::clamp(seconds, 0.0, 2.0) * 45 * kDegree), 2);
    const Twist swing{
        0, 0, 0, 3 * std::sin(17 * seconds), 5 * std::sin(13 * seconds), 20 * std::sin(10 * seconds)};
    return Pose(walk(seconds) * exp_se3(vigour * kDegree * swing));
  };
  return world;
}

struct Ride {
  Outcome outcome;
  MotionAid aid;
  double ate = 0;
};

// Hands over samples as a recording does: up to just after each frame.
template <typename Estimator, typename Simulation, typename Input>
Ride ride(Estimator estimator, const Simulation& simulation, const MotionAid& aid, MotionSamples all,
          const Input& input) {
  estimator.aid() = aid;
  for (std::size_t i = 0; i + 1 < simulation.size(); ++i) {
    const auto take = [&]<typename Sample>(std::vector<Sample>& samples) {
      const auto end =
          std::ranges::upper_bound(samples, simulation.stamp(i) + from_seconds(0.025), {}, &Sample::stamp);
      std::vector<Sample> taken(samples.begin(), end);
      samples.erase(samples.begin(), end);
      return taken;
    };
    estimator.aid().add({take(all.imu), take(all.wheels)});
    estimator.add(input(i));
  }
  Ride result{{}, estimator.aid()};
  result.outcome = conclude(std::move(estimator).finish());
  result.ate = evaluate(result.outcome.log.trajectory(), simulation.truth(), false).ate_rmse_m;
  std::printf("ATE %.4f m, %zu of %zu frames\n", result.ate, result.outcome.log.tracked(),
              simulation.size() - 1);
  for (const std::string& verdict : result.aid.verdicts()) std::printf("%s\n", verdict.c_str());
  return result;
}

Ride scan(const sim::Simulation& simulation, const MotionAid& aid = {}, MotionSamples samples = {}) {
  Preprocessor preprocess({});
  return ride(Slam({}), simulation, aid, std::move(samples),
              [&](std::size_t i) { return preprocess(simulation.scan(i)); });
}

MotionAid with_imu(const std::optional<Pose>& sensor_from_imu) {
  MotionAid aid;
  aid.imu.emplace("imu", sensor_from_imu);
  return aid;
}

double tilt(const Ride& result, const Pose& scene_from_first) {
  const std::optional<Eigen::Vector3d> up = result.aid.imu->up(result.outcome.log.trajectory());
  return up ? std::acos((scene_from_first.linear() * *up).z()) / kDegree : 180;
}

class SwingingLidar : public testing::Test {
 protected:
  const sim::Simulation walk_{swinging_walk(15), light_scenario("rooms", 15)};
  std::vector<ImuSample> imu_ = sim::simulate_imu(walk_.motion(), {.body_from_imu = kBodyFromImu});
};

// At 200 degrees a second the LiDAR alone barely copes, and rounding decides its error.
TEST(HardSwungLidar, AnImuCutsTheErrorToAQuarter) {
  const sim::Simulation walk(swinging_walk(15, 1.2), light_scenario("rooms", 15));
  const Ride aided = scan(walk, with_imu(kBodyFromImu),
                          {sim::simulate_imu(walk.motion(), {.body_from_imu = kBodyFromImu}), {}});
  EXPECT_LT(aided.ate, scan(walk).ate / 4);
}

TEST_F(SwingingLidar, AnImuKeepsTheErrorSmallAndFindsWhatIsUp) {
  const Ride aided = scan(walk_, with_imu(kBodyFromImu), {imu_, {}});
  EXPECT_LT(aided.ate, 0.008);
  EXPECT_EQ(aided.outcome.log.tracked(), walk_.size() - 1);
  EXPECT_LT(tilt(aided, walk_.truth().front().world_from_sensor), 0.7);

  const Ride unmounted = scan(walk_, with_imu(std::nullopt), {imu_, {}});
  EXPECT_THAT(unmounted.aid.verdicts()[0], HasSubstr("found to be turned"));
  EXPECT_LT(tilt(unmounted, walk_.truth().front().world_from_sensor), 2);
}

TEST_F(SwingingLidar, AMiswiredImuIsSetAsideWithTheReason) {
  const double alone = scan(walk_).ate;
  const std::vector<std::pair<std::string, std::function<void(ImuSample&)>>> faults{
      {"axes", [](ImuSample& sample) { sample.angular_velocity.head<2>() *= -1; }},
      {"units", [](ImuSample& sample) { sample.angular_velocity /= kDegree; }},
      {"clock", [](ImuSample& sample) { sample.stamp += from_seconds(0.15); }}};
  for (const auto& [reason, spoil] : faults) {
    std::vector<ImuSample> samples = imu_;
    std::ranges::for_each(samples, spoil);
    const Ride aided = scan(walk_, with_imu(kBodyFromImu), {samples, {}});
    EXPECT_LE(aided.ate, 1.05 * alone);
    EXPECT_THAT(aided.aid.verdicts()[0], testing::AllOf(HasSubstr("set aside"), HasSubstr(reason)));
    EXPECT_FALSE(aided.aid.imu->up(aided.outcome.log.trajectory()));
  }
}

TEST(MotionAid, AnImuKeepsASwingingCameraTracked) {
  sim::CameraScenario scenario = sim::short_loop(CameraMode::kRgbd);
  scenario.exposure_s = 0.01;
  scenario.sub_frames = 3;
  const sim::CameraSimulation walk(swinging_walk(6), scenario);
  const std::unique_ptr<Extractor> extractor = make_extractor("orb");
  std::vector<std::shared_ptr<const View>> views;
  for (std::size_t i = 0; i < walk.size(); ++i)
    views.push_back(std::make_shared<View>(walk.frame(i), walk.rig(), *extractor));
  const auto film = [&](const MotionAid& aid) {
    NeuralMap map;
    map.sparse.features = "orb";
    return ride(CameraSlam(walk.rig(), {.dense = false}, map), walk, aid,
                {sim::simulate_imu(walk.motion(), {.body_from_imu = kBodyFromImu}), {}},
                [&](std::size_t i) { return views[i]; });
  };
  const Ride aided = film(with_imu(scenario.body_from_camera.inverse() * kBodyFromImu));
  EXPECT_EQ(aided.outcome.log.tracked(), walk.size() - 1);
  EXPECT_LT(aided.ate, 0.03);
  EXPECT_LT(tilt(aided, walk.truth().front().world_from_sensor), 0.7);
  EXPECT_GE(aided.outcome.log.tracked(), film({}).outcome.log.tracked());
}

TEST(MotionAid, WheelsKeepTheLengthOfAFeaturelessCorridor) {
  const sim::Simulation corridor(light_scenario("corridor", 15));
  const auto length_error = [&](const Ride& result) {
    const StampedPose end = result.outcome.log.trajectory().back();
    const double truth =
        (corridor.world_from_sensor(end.stamp).translation() - corridor.world_from_sensor({}).translation())
            .norm();
    std::printf("%.3f m of %.3f m\n", end.world_from_sensor.translation().norm(), truth);
    return std::abs(end.world_from_sensor.translation().norm() / truth - 1);
  };
  MotionAid aid;
  aid.wheels.emplace("wheels", Pose::Identity());
  EXPECT_LT(length_error(scan(corridor, aid, {{}, sim::simulate_odometry(corridor.motion())})), 0.02);
  EXPECT_GT(length_error(scan(corridor)), 0.05);
}

TEST(MotionAid, WheelsThatRunBackwardAreSetAside) {
  const sim::Simulation rooms(light_scenario("rooms", 4));
  MotionAid aid;
  aid.wheels.emplace("wheels", exp_se3({0, 0, 0, 0, 0, 180 * kDegree}));
  const Ride aided = scan(rooms, aid, {{}, sim::simulate_odometry(rooms.motion())});
  EXPECT_THAT(aided.aid.verdicts()[0], testing::AllOf(HasSubstr("set aside"), HasSubstr("axes")));
  EXPECT_LT(aided.ate, 0.01);
}

}  // namespace
}  // namespace cairn
