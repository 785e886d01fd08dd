#include <gmock/gmock.h>

#include "cairn/nn/shipped.h"
#include "cairn/sim/camera_simulation.h"
#include "cairn/slam/camera_slam.h"

namespace cairn {
namespace {

constexpr std::size_t kFirstDark = 100;
constexpr std::size_t kEndOfDark = 120;

const sim::CameraSimulation& car() {
  static const sim::CameraSimulation kCar({.scene = "square", .mode = CameraMode::kMono, .colour = false});
  return kCar;
}

CameraSession track(const sim::CameraSimulation& simulation, std::size_t frames, bool consult, bool darken) {
  const Options options{.dense = false};
  NeuralMap map;
  map.sparse.features = options.features;
  CameraSlam slam(simulation.rig(), options, std::move(map));
  if (consult) slam.consult(Odometer(simulation.rig().camera, shipped_model("deepvo")), kShippedCameraHeight);
  const std::unique_ptr<Extractor> extractor = make_extractor(options.features);
  for (std::size_t i = 0; i < frames; ++i) {
    Frame frame = simulation.frame(i);
    if (darken && i >= kFirstDark && i < kEndOfDark) std::ranges::fill(frame.grey.pixels, 0);
    slam.add(std::make_shared<View>(std::move(frame), simulation.rig(), *extractor));
  }
  return std::move(slam).finish();
}

Pose true_motion(std::size_t from, std::size_t to) {
  return car().world_from_sensor(car().stamp(from)).inverse() * car().world_from_sensor(car().stamp(to));
}

// With the steps of a network that is never wrong, so that no test of their use depends on the weights.
CameraSession with_true_steps(CameraSession session) {
  session.steps = {{}};
  for (std::size_t i = 1; i < session.frames.size(); ++i)
    session.steps.push_back({Step::Kind::kKnown, 0.1, true_motion(i - 1, i), 0.02});
  return session;
}

double worst_miss(const RunLog& log) {
  double worst = 0;
  for (const FrameLog& frame : log.frames)
    worst = std::max(worst,
                     (true_motion(0, frame.frame).inverse() * frame.world_from_sensor).translation().norm());
  return worst;
}

TEST(LearnedSteps, GiveALapItsMetresAndLeaveItsLoopClosed) {
  const Outcome outcome = conclude(with_true_steps(track(car(), car().size(), false, false)));
  EXPECT_EQ(outcome.log.scale, Scale::kLearned);
  EXPECT_FALSE(outcome.map.sparse.metric);
  EXPECT_FALSE(outcome.log.loops.empty());
  EXPECT_LT(worst_miss(outcome.log), 0.5);
}

TEST(LearnedSteps, JoinPiecesAcrossDarknessButNotAcrossACut) {
  const CameraSession apart = track(car(), 160, false, true);
  ASSERT_EQ(conclude(apart).other_pieces.size(), 1);

  CameraSession session = with_true_steps(apart);
  const Outcome carried = conclude(session);
  EXPECT_EQ(carried.log.tracked(), 160);
  EXPECT_LT(worst_miss(carried.log), 1);
  EXPECT_THAT(carried.log.notes,
              testing::Contains(testing::StartsWith("DeepVO carried the pose from frame 99 to")));

  for (std::size_t i = kFirstDark; i <= kEndOfDark; ++i) session.steps[i].kind = Step::Kind::kBlind;
  EXPECT_EQ(conclude(session).log.tracked(), 160);

  session.steps[110].kind = Step::Kind::kCut;
  EXPECT_EQ(conclude(session).other_pieces.size(), 1);
}

TEST(LearnedSteps, GiveNoMetresToAMuchLowerOrHigherVehicle) {
  constexpr double kRoofHeight = 1.8;
  for (const double height : {0.5, 3.0}) {
    sim::CameraScenario scenario{.scene = "town",
                                 .length_m = 120,
                                 .mode = CameraMode::kMono,
                                 .camera = sim::pinhole(400, 160),
                                 .colour = false};
    scenario.body_from_camera.translation().z() = height - kRoofHeight;
    const sim::CameraSimulation vehicle(scenario);
    const RunLog log = conclude(track(vehicle, vehicle.size(), true, false)).log;
    EXPECT_EQ(log.scale, Scale::kUnknown);
    EXPECT_THAT(log.notes, testing::Contains(testing::HasSubstr("the camera's height")));
  }
}

TEST(LearnedSteps, LeaveAWalkAsItWasAndStopCostingTime) {
  const sim::CameraSimulation walk({.scene = "rooms", .mode = CameraMode::kMono, .colour = false});
  const CameraSession session = track(walk, 100, true, false);
  const RunLog with = conclude(session).log;
  const RunLog without = conclude(track(walk, 100, false, false)).log;
  EXPECT_LT(session.steps.size(), 100);
  EXPECT_EQ(with.scale, Scale::kUnknown);
  EXPECT_GT(with.tracked(), 50);
  for (std::size_t i = 0; i < 100; ++i)
    EXPECT_EQ(with.frames[i].world_from_sensor.matrix(), without.frames[i].world_from_sensor.matrix());
}

}  // namespace
}  // namespace cairn
