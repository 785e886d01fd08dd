#include <gmock/gmock.h>

#include "cairn/io/map_file.h"
#include "cairn/run/job.h"
#include "cairn/sim/camera_simulation.h"
#include "cairn/sim/motion_sensors.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

class CarriedCamera : public FolderTest {
 protected:
  // The camera looks 20 degrees down. The recording has an IMU on the body, which it calls base_link.
  RunLog run(const Options& options, bool with_imu) {
    const auto open = [&]() -> AnyRecording {
      std::unique_ptr<CameraRecording> recording = sim::as_recording(simulation_, ":40");
      Pose camera_from_body = simulation_.scenario().body_from_camera.inverse();
      recording->platform().set_frames([=](const std::string&) { return camera_from_body; });
      if (!with_imu) return recording;
      const std::vector<ImuSample> samples = sim::simulate_imu(simulation_.motion());
      const TimeSpan times{samples.front().stamp, samples.back().stamp};
      const auto next = [samples, i = std::size_t{0}]() mutable {
        return i < samples.size() ? std::optional(samples[i++]) : std::nullopt;
      };
      Notes notes;
      recording->platform().add(MotionSource<ImuSample>{"imu", camera_from_body, times, next}, times, notes);
      return recording;
    };
    Observer observer;
    return run_slam({.input = "simulated", .open = open, .output = folder() / "out", .options = options},
                    observer);
  }

  static sim::CameraScenario scenario() {
    sim::CameraScenario tilted = sim::short_loop(CameraMode::kRgbd);
    tilted.body_from_camera = exp_se3({0.2, 0, 0.1, 0, 20 * kDegree, 0}) * sim::facing_forward();
    return tilted;
  }

  sim::CameraSimulation simulation_{scenario()};
};

TEST_F(CarriedCamera, AnImuLevelsTheTrajectoryAndTheMap) {
  const RunLog log = run({.dense = false}, true);
  EXPECT_THAT(log.notes, testing::Contains("z is up, by the IMU"));
  EXPECT_LT(log.frames[0].world_from_sensor.translation().norm(), 1e-9);
  for (const auto& [stamp, pose] : log.trajectory())
    EXPECT_LT((pose.linear().row(2) - simulation_.world_from_sensor(stamp).linear().row(2)).norm(), kDegree);
  const Keyframe last = load_map(folder() / "out/map.cairn").keyframes.back();
  EXPECT_TRUE(within(last.world_from_sensor, log.frames[last.frame].world_from_sensor, 1e-5, 1e-5));
}

TEST_F(CarriedCamera, ABaseFrameGivesTheBasesPoses) {
  const RunLog log = run({.base_frame = "base_link", .dense = false}, false);
  const auto body = [&](Stamp stamp) { return simulation_.motion().world_from_body(to_seconds(stamp)); };
  ASSERT_EQ(log.tracked(), 40);
  for (const auto& [stamp, pose] : log.trajectory())
    EXPECT_TRUE(within(pose, body({}).inverse() * body(stamp), 0.02, 0.3 * kDegree));
}

}  // namespace
}  // namespace cairn
