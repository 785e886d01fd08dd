#include "cairn/run/stream.h"

#include <gmock/gmock.h>

#include <future>
#include <semaphore>

#include "cairn/io/map_file.h"
#include "cairn/io/trajectory_file.h"
#include "cairn/run/progress.h"
#include "cairn/sim/motion_sensors.h"
#include "cairn/slam/outcome.h"
#include "light_scenario.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t kScans = 24;

struct Walk {
  sim::Simulation simulation{light_scenario("rooms", 6)};
  std::vector<ImuSample> imu = sim::simulate_imu(simulation.motion());
  std::vector<Scan> scans;

  Walk() {
    for (std::size_t i = 0; i < kScans; ++i) scans.push_back(simulation.scan(i));
  }
};

const Walk& walk() {
  static const Walk kWalk;
  return kWalk;
}

class WalkRecording : public Recording {
 public:
  WalkRecording() {
    const auto next = [i = std::size_t{0}]() mutable { return walk().imu.at(i++); };
    Notes unheard;
    platform().add(MotionSource<ImuSample>{"imu", Pose::Identity(), {{}, {}}, next}, {{}, {}}, unheard);
  }

  [[nodiscard]] std::size_t size() const override { return kScans; }
  [[nodiscard]] std::vector<std::string> notes() const override { return {}; }
  std::optional<Scan> next() override {
    return read_ < kScans ? std::optional(walk().scans[read_++]) : std::nullopt;
  }

 private:
  std::size_t read_ = 0;
};

struct Listener : Observer {
  void began(const std::shared_ptr<const Progress>& given) override { progress = given; }
  void tracked(const Estimate& estimate) override {
    estimates.push_back(estimate);
    if (on_tracked) on_tracked();
  }

  std::shared_ptr<const Progress> progress;
  std::vector<Estimate> estimates;
  std::function<void()> on_tracked;
};

Outcome push_all(const Job& job, Task task, Listener& listener, const std::vector<Scan>& scans) {
  Stream stream(job, task, {}, listener);
  for (const Scan& scan : scans) stream.push(scan);
  return stream.finish();
}

TEST(Stream, GivesARecordingsBytesWhenSamplesComeInTheOrderOfTheirStamps) {
  Listener listener;
  const Outcome recorded =
      run_job({"walk", [] { return std::make_unique<WalkRecording>(); }}, Task::kMap, listener);
  ASSERT_THAT(recorded.log.notes, Contains(HasSubstr("IMU imu: used")));

  Stream stream({"walk"}, Task::kMap, {.imu = Mount{"imu", Pose::Identity()}, .capacity = 1}, listener);
  auto sample = walk().imu.begin();
  for (const Scan& scan : walk().scans) {
    while (sample->stamp < scan.stamp) stream.push(*sample++);
    stream.push(scan);
  }
  while (sample != walk().imu.end()) stream.push(*sample++);
  const Outcome pushed = stream.finish();
  EXPECT_EQ(format_tum(pushed.log.trajectory()), format_tum(recorded.log.trajectory()));
  EXPECT_TRUE(serialize_map(pushed.map) == serialize_map(recorded.map));
}

TEST(Stream, TellsEachPoseBeforeTheNextFrameComesAndCloseToTheFinalOne) {
  Listener listener;
  Job job{"walk"};
  job.options.threads = 1;
  job.options.base_pose = "0.5,0.2,-1,90";
  Stream stream(job, Task::kMap, {}, listener);
  for (std::size_t i = 0; i < kScans; ++i) {
    stream.push(walk().scans[i]);
    stream.wait();
    ASSERT_EQ(listener.estimates.size(), i + 1);
  }
  const Sketch sketch = listener.progress->sketch(5, 1000);
  const Outcome outcome = stream.finish();
  for (const Estimate& estimate : listener.estimates)
    EXPECT_TRUE(within(estimate.world_from_sensor, outcome.log.frames[estimate.frame].world_from_sensor, 0.05,
                       2 * kDegree));
  EXPECT_LT(std::sqrt(listener.estimates.back().covariance.trace()), 0.05);

  ASSERT_EQ(sketch.path.size(), 5);
  EXPECT_TRUE(
      sketch.path.back().world_from_sensor.isApprox(listener.estimates.back().world_from_sensor, 1e-6));
  EXPECT_THAT(sketch.map.point_count(), testing::AllOf(testing::Gt(500), testing::Le(1000)));
  EXPECT_TRUE(within(sketch.map.keyframes.back().world_from_sensor,
                     outcome.map.keyframes.back().world_from_sensor, 0.05, 2 * kDegree));
  EXPECT_TRUE(listener.progress->sketch(5, 1000).path.empty());
}

TEST(Stream, OdometryGoesOnFromWhereItWasWhenANewPieceStarts) {
  std::vector<Scan> scans(walk().scans.begin(), walk().scans.begin() + 12);
  const sim::Simulation town(light_scenario("town", 20));
  for (std::size_t i = 0; i < 8; ++i) {
    scans.push_back(town.scan(i));
    scans.back().stamp += from_seconds(1.2);
  }
  Listener listener;
  push_all({"walk"}, Task::kMap, listener, scans);
  const std::vector<Estimate>& estimates = listener.estimates;
  ASSERT_NE(estimates[12].lost, "");
  const auto found =
      std::find_if(estimates.begin() + 12, estimates.end(), [](const Estimate& e) { return e.lost.empty(); });
  ASSERT_NE(found, estimates.end());
  ASSERT_GT(estimates[11].odom_from_sensor.translation().norm(), 0.1);
  EXPECT_TRUE(found->odom_from_sensor.isApprox(estimates[11].odom_from_sensor, 1e-6));
  EXPECT_TRUE(found->world_from_sensor.isApprox(estimates[11].world_from_sensor, 1e-6));
}

TEST(Stream, LocalisesInTheMapsFrameWhileOdometryStartsAtTheOrigin) {
  Listener mapping;
  const Outcome mapped = push_all({"walk"}, Task::kMap, mapping, walk().scans);
  Listener listener;
  push_all({.input = "walk", .map = "the map", .open_map = [&] { return mapped.map; }}, Task::kLocalize,
           listener, {walk().scans.begin() + 16, walk().scans.end()});
  EXPECT_TRUE(listener.estimates.front().odom_from_sensor.isApprox(Pose::Identity()));
  ASSERT_TRUE(listener.estimates.back().placed);
  EXPECT_TRUE(within(listener.estimates.back().world_from_sensor, mapped.log.frames.back().world_from_sensor,
                     0.05, kDegree));
}

TEST(Stream, ALiveOneDropsAndCountsTheOldestFramesWhileTheJobIsBusy) {
  Listener listener;
  std::binary_semaphore busy(0);
  std::binary_semaphore go_on(0);
  listener.on_tracked = [&] {
    if (listener.estimates.size() > 1) return;
    busy.release();
    go_on.acquire();
  };
  Job job{"walk"};
  job.options.threads = 1;
  Stream stream(job, Task::kMap, {.capacity = 2, .live = true}, listener);
  stream.push(walk().scans[0]);
  busy.acquire();
  stream.miss(1);
  for (std::size_t i = 2; i < 7; ++i) stream.push(walk().scans[i]);
  go_on.release();
  const RunLog log = stream.finish().log;
  EXPECT_THAT(log.frames, ElementsAre(testing::_, testing::Field(&FrameLog::frame, 5),
                                      testing::Field(&FrameLog::frame, 6)));
  EXPECT_EQ(log.dropped, 4);
  EXPECT_EQ(log.frames_chosen, 7);
}

TEST(Stream, ALiveFrameDoesNotWaitForAnImuThatHasStopped) {
  Listener listener;
  std::promise<void> tracked;
  listener.on_tracked = [&] { tracked.set_value(); };
  Stream stream({"walk"}, Task::kMap, {.imu = Mount{"imu"}, .live = true}, listener);
  stream.push(walk().scans[0]);
  EXPECT_EQ(tracked.get_future().wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST(Stream, SkipsARepeatedStampAndSaysSo) {
  Listener listener;
  const auto& scans = walk().scans;
  const RunLog log = push_all({"walk"}, Task::kMap, listener, {scans[0], scans[1], scans[1], scans[2]}).log;
  EXPECT_EQ(log.frames.back().frame, 3);
  EXPECT_EQ(log.tracked(), 3);
  EXPECT_THAT(log.notes, Contains(HasSubstr("out-of-order stamp: 1")));
}

TEST(Stream, ThrowsTheJobsErrorsToWhoeverPushes) {
  Listener listener;
  EXPECT_THAT(refusal([&] { push_all({"walk"}, Task::kMap, listener, {}); }), HasSubstr("no frame came"));
  EXPECT_THAT(refusal([&] { push_all({"walk"}, Task::kLocalize, listener, {}); }), HasSubstr("needs a map"));

  Stream stream({"images"}, Task::kMap, {}, listener);
  const auto push_image = [&] {
    stream.push(Images{.first = {64, 48, Channels::kGrey, Sample::kByte}});
    stream.wait();
  };
  EXPECT_THAT(refusal(push_image), HasSubstr("need a calibration"));
  EXPECT_THAT(refusal([&] { stream.push(walk().scans[0]); }), HasSubstr("images, not scans"));
  EXPECT_THAT(refusal([&] { stream.finish(); }), HasSubstr("need a calibration"));
}

}  // namespace
}  // namespace cairn
