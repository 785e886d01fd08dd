#include "cairn/blur/deblurrer.h"

#include <gtest/gtest.h>

#include "cairn/sim/camera_simulation.h"
#include "cairn/vision/mapper.h"
#include "cairn/vision/smear_probe.h"

namespace cairn {
namespace {

std::shared_ptr<const View> view_of(const sim::CameraSimulation& simulation, std::size_t frame) {
  return std::make_shared<View>(simulation.frame(frame), simulation.rig(), *make_extractor("orb"));
}

sim::CameraSimulation gallery(double exposure) {
  sim::CameraScenario scenario = sim::short_loop(CameraMode::kRgbd);
  scenario.exposure_s = exposure;
  return sim::CameraSimulation(scenario);
}

Fix fix_of(std::size_t found) {
  Fix fix;
  fix.sightings.resize(found);
  fix.tried.resize(200);
  fix.confirmed = static_cast<int>(found / 2);
  return fix;
}

// A map of one sharp keyframe, and the camera's true velocity there.
class SharpKeyframe : public testing::Test {
 protected:
  static constexpr std::size_t kFrame = 45;

  SharpKeyframe() {
    const sim::CameraSimulation sharp = gallery(0);
    velocity = 10 *
               log_se3(sharp.truth()[kFrame - 1].world_from_sensor.inverse() *
                       sharp.truth()[kFrame + 1].world_from_sensor) /
               2;
    map.calibration.shutter = 1e-5;  // Blur is minded, but not yet known.
    mapper.add_keyframe(map, view_of(sharp, kFrame), {}, Twist::Zero());
  }

  LandmarkMap map;
  Mapper mapper;
  Twist velocity;
};

TEST_F(SharpKeyframe, ShowsTheExposureOfALaterView) {
  for (const double exposure : {0.0, 0.1}) {
    const std::shared_ptr<const View> view = view_of(gallery(exposure), kFrame);
    const Fix fix = refine(map, map.keyframes[0].landmarks, *view, {});
    ShutterTimer timer;
    for (int i = 0; i < 4; ++i) timer.observe(map, *view, fix, velocity);
    EXPECT_NEAR(timer.seconds(), exposure, 0.04);  // The lengths tried are 30 to 50 % apart.
  }
}

TEST_F(SharpKeyframe, CorrectsTheSmearOfALaterView) {
  const std::shared_ptr<const View> view = view_of(gallery(0.1), kFrame);
  Fix fix = refine(map, map.keyframes[0].landmarks, *view, {});
  map.calibration.shutter = 0.1;
  const auto miss = [&](const Twist& pace) {
    return middle_smear(view->rig.camera, map.keyframes[0].depth, (pace - velocity) * 0.1);
  };
  for (const double error : {-0.3, 0.3}) {
    fix.exposure.pace = velocity + error * Twist::Unit(3);
    EXPECT_LT(miss(fit_pace(map, *view, fix)), 0.5 * miss(fix.exposure.pace));
  }
}

TEST_F(SharpKeyframe, IsWantedAgainOnlyIfItWasBlurredAndTheViewIsNot) {
  const std::shared_ptr<const View> view = view_of(gallery(0), kFrame);
  Fix fix = refine(map, map.keyframes[0].landmarks, *view, {});
  map.calibration.shutter = 0.1;
  EXPECT_FALSE(Mapper::wants(map, view->rig.camera, fix));
  map.keyframes[0].exposure.pace = Twist::Unit(4);
  EXPECT_TRUE(Mapper::wants(map, view->rig.camera, fix));
  fix.exposure.pace = Twist::Unit(3);
  EXPECT_FALSE(Mapper::wants(map, view->rig.camera, fix));
}

TEST(Deblurrer, RestoresOnlyBlurredFramesThatTrackPoorlyAndKeepsTheBetter) {
  const std::shared_ptr<const View> raw = view_of(gallery(0), 3);
  const auto expect = [&](float score, std::size_t found_raw, std::size_t found_restored, int attempts,
                          bool restored) {
    Deblurrer deblurrer("orb", true);
    std::shared_ptr<const View> view = raw;
    BlurLog log{.score = score, .threshold = 10};
    const Fix fix = deblurrer.track(view, log, [&](const View& tried) {
      --attempts;
      return fix_of(&tried == raw.get() ? found_raw : found_restored);
    });
    EXPECT_EQ(attempts, 0);
    EXPECT_EQ(log.restored, restored);
    EXPECT_EQ(view->frame.grey != raw->frame.grey, restored);
    EXPECT_EQ(fix.sightings.size(), restored ? found_restored : found_raw);
    EXPECT_EQ(deblurrer.examples().size(), restored ? 1 : 0);
  };
  expect(20, 30, 150, 1, false);
  expect(5, 150, 180, 1, false);
  expect(5, 40, 30, 2, false);
  expect(5, 30, 150, 2, true);
}

TEST(Deblurrer, TriesEverLessOftenWhileRestoringDoesNotHelp) {
  std::shared_ptr<const View> view = view_of(gallery(0), 3);
  Deblurrer deblurrer("orb", true);
  BlurLog log{.score = 5, .threshold = 10};
  int attempts = 0;
  for (int i = 0; i < 21; ++i) {
    deblurrer.track(view, log, [&](const View&) {
      ++attempts;
      return Fix{};
    });
  }
  EXPECT_EQ(attempts, 21 + 6);
}

}  // namespace
}  // namespace cairn
