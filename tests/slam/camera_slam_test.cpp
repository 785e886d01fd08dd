#include "cairn/slam/camera_slam.h"

#include <gmock/gmock.h>

#include <cstdio>

#include "cairn/eval/evaluate.h"
#include "cairn/sim/camera_simulation.h"

namespace cairn {
namespace {

constexpr std::size_t kLap = 200;  // Frames.

using Stretches = std::vector<std::pair<std::size_t, std::size_t>>;

struct Trip {
  Stretches stretches;
  Options options{.dense = false};
  NeuralMap map{};
  std::function<void(Frame&, Rig&)> spoil{};
};

Outcome drive(const sim::CameraSimulation& simulation, Trip trip) {
  trip.map.sparse.features = trip.options.features;
  const std::unique_ptr<Extractor> extractor = make_extractor(trip.options.features);
  CameraSlam slam(simulation.rig(), trip.options, std::move(trip.map));
  for (const auto& [first, end] : trip.stretches) {
    for (std::size_t i = first; i < end; ++i) {
      Frame frame = simulation.frame(i);
      Rig rig = simulation.rig();
      if (trip.spoil) trip.spoil(frame, rig);
      slam.add(std::make_shared<View>(std::move(frame), rig, *extractor));
    }
  }
  return conclude(std::move(slam).finish());
}

double ate(const Outcome& outcome, const sim::CameraSimulation& simulation) {
  const double error =
      evaluate(outcome.log.trajectory(), simulation.truth(), !outcome.map.sparse.metric).ate_rmse_m;
  std::printf("ATE %.4f m, %zu frames, %zu loops\n", error, outcome.log.tracked(), outcome.log.loops.size());
  return error;
}

// With the origin at frame 0 and no alignment.
double worst_offset(const RunLog& log, const sim::CameraSimulation& simulation) {
  const Pose origin_from_world = simulation.truth().front().world_from_sensor.inverse();
  double worst = 0;
  for (const auto& [stamp, pose] : log.trajectory())
    worst = std::max(
        worst, ((origin_from_world * simulation.world_from_sensor(stamp)).translation() - pose.translation())
                   .norm());
  return worst;
}

void expect_a_true_loop(const RunLog& log) {
  EXPECT_FALSE(log.loops.empty());
  for (const LoopLog& loop : log.loops) EXPECT_NEAR(loop.from - loop.to, kLap, 30);
}

TEST(CameraSlam, ClosesTheLoopInEachMode) {
  for (const auto& [mode, limit] :
       {std::pair(CameraMode::kRgbd, 0.02), {CameraMode::kStereo, 0.1}, {CameraMode::kMono, 0.03}}) {
    const sim::CameraSimulation simulation(sim::short_loop(mode));
    const Outcome outcome = drive(simulation, {{{0, simulation.size()}}});
    EXPECT_EQ(outcome.log.tracked(), simulation.size());
    EXPECT_EQ(outcome.map.sparse.metric, mode != CameraMode::kMono);
    EXPECT_TRUE(outcome.log.frames[0].world_from_sensor.isApprox(Pose::Identity()));
    expect_a_true_loop(outcome.log);
    EXPECT_LT(ate(outcome, simulation), limit);
  }
}

TEST(CameraSlam, ALoopUndoesOneCamerasDriftOfScale) {
  // A lens that bends more than its calibration says makes the scale drift.
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kMono));
  Trip trip{.stretches = {{0, simulation.size()}},
            .spoil = [](Frame&, Rig& rig) { rig.camera.distortion[0] = 0.03; }};
  const Trajectory truth = simulation.truth();
  const auto growth = [&](const RunLog& log) {
    const auto scale = [&](std::size_t from) {
      const auto length = [&](const auto& poses) {
        return (poses[from + 25].world_from_sensor.translation() -
                poses[from].world_from_sensor.translation())
            .norm();
      };
      return length(log.frames) / length(truth);
    };
    std::printf("a lap scales by %.3f\n", scale(kLap + 5) / scale(5));
    return std::abs(std::log(scale(kLap + 5) / scale(5)));
  };
  const Outcome closed = drive(simulation, trip);
  trip.options.loops = false;
  const Outcome open = drive(simulation, trip);
  expect_a_true_loop(closed.log);
  EXPECT_TRUE(open.log.loops.empty());
  EXPECT_GT(growth(open.log), 0.1);
  EXPECT_LT(growth(closed.log), 0.03);
  EXPECT_LT(ate(closed, simulation), ate(open, simulation) / 2);
}

TEST(CameraSlam, KeepsPiecesApartUntilTheyMeet) {
  for (const CameraMode mode : {CameraMode::kRgbd, CameraMode::kMono}) {
    const sim::CameraSimulation simulation(sim::short_loop(mode));
    const Outcome apart = drive(simulation, {{{0, 25}, {100, 140}}});
    EXPECT_EQ(apart.log.tracked(), 40);
    EXPECT_THAT(apart.log.frames[3].lost, testing::HasSubstr("never met"));
    EXPECT_THAT(apart.other_pieces, testing::ElementsAre(testing::SizeIs(25)));

    const Outcome joined = drive(simulation, {{{0, 25}, {150, 220}}});
    EXPECT_EQ(joined.log.tracked(), 95);
    EXPECT_TRUE(joined.other_pieces.empty());
    EXPECT_LT(ate(joined, simulation), 0.04);
  }
}

TEST(CameraSlam, RelocalisesAfterDarknessAndAJump) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const auto darken = [](Frame& frame, Rig&) {
    if (frame.frame >= 50 && frame.frame < 60) std::ranges::fill(frame.grey.pixels, 0);
  };
  const Outcome outcome = drive(simulation, {.stretches = {{0, 60}, {205, 225}}, .spoil = darken});
  EXPECT_EQ(outcome.log.tracked(), 70);
  EXPECT_THAT(outcome.log.lost_stretches(), testing::SizeIs(1));
  EXPECT_LT(worst_offset(outcome.log, simulation), 0.05);
}

TEST(CameraSlam, GoesOnInAMapAndLeavesItAsItWas) {
  const sim::CameraSimulation rgbd(sim::short_loop(CameraMode::kRgbd));
  const NeuralMap map = drive(rgbd, {{{0, 40}}}).map;
  for (const CameraMode mode : {CameraMode::kRgbd, CameraMode::kMono}) {
    const sim::CameraSimulation simulation(sim::short_loop(mode));
    const Outcome inside = drive(simulation, {.stretches = {{210, 230}}, .map = map});
    EXPECT_EQ(inside.log.tracked(), 20);
    EXPECT_LT(worst_offset(inside.log, simulation), 0.05);

    const Outcome arriving = drive(simulation, {.stretches = {{150, 215}}, .map = map});
    EXPECT_EQ(arriving.log.tracked(), 65);
    EXPECT_LT(worst_offset(arriving.log, simulation), 0.3);
    EXPECT_GT(arriving.map.sparse.landmarks.size(), map.sparse.landmarks.size());
    for (std::size_t i = 0; i < map.keyframes.size(); ++i)
      EXPECT_TRUE(within(arriving.map.keyframes[i].world_from_sensor, map.keyframes[i].world_from_sensor,
                         1e-4, 1e-4));

    EXPECT_EQ(drive(simulation, {.stretches = {{100, 120}}, .map = map}).log.tracked(), 0);
  }
}

TEST(CameraSlam, DepthCarriesItWhereThereIsNoTexture) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const auto blank = [](Frame& frame, Rig&) {
    if (frame.frame < 3 || (frame.frame >= 15 && frame.frame < 40)) std::ranges::fill(frame.grey.pixels, 128);
  };
  const Outcome outcome = drive(simulation, {.stretches = {{0, 50}}, .options = {}, .spoil = blank});
  EXPECT_EQ(outcome.log.tracked(), 50);
  EXPECT_LT(ate(outcome, simulation), 0.03);
  EXPECT_GT(outcome.map.point_count(), 5000);
}

TEST(CameraSlam, TracksThroughARollingShutterAndAFisheye) {
  sim::CameraScenario scenario = sim::short_loop(CameraMode::kMono);
  scenario.readout_s = 0.03;
  scenario.camera.focal /= 1.5;
  scenario.camera.lens = Lens::kFisheye;
  scenario.camera.distortion = {0.02, -0.01};
  const sim::CameraSimulation simulation(scenario);
  const Outcome outcome = drive(simulation, {{{0, 60}}});
  EXPECT_EQ(outcome.log.tracked(), 60);
  EXPECT_LT(ate(outcome, simulation), 0.02);
}

}  // namespace
}  // namespace cairn
