#include "cairn/slam/slam.h"

#include <gmock/gmock.h>

#include <cstdio>

#include "cairn/eval/evaluate.h"
#include "cairn/map/thinning.h"
#include "cairn/slam/localizer.h"
#include "light_scenario.h"

namespace cairn {
namespace {

struct Frames {
  std::size_t first, end, step = 1;
};

template <typename Estimator>
void feed(Estimator& estimator, const sim::Simulation& simulation, const Frames& frames,
          Options options = {}) {
  options.voxel_size = 0.5;
  Preprocessor preprocess(options);
  for (std::size_t i = frames.first; i < frames.end; i += frames.step)
    estimator.add(preprocess(simulation.scan(i)));
}

Outcome map_of(const sim::Simulation& simulation, const Frames& frames, const Options& options = {},
               NeuralMap map = {}) {
  Slam slam(options, std::move(map));
  feed(slam, simulation, frames, options);
  return conclude(std::move(slam).finish());
}

Outcome localize(const NeuralMap& map, const sim::Simulation& simulation, const Frames& frames,
                 const Options& options = {}) {
  Localizer localizer(options, map);
  feed(localizer, simulation, frames);
  return std::move(localizer).finish();
}

// Of the tracked frames, with the origin at frame 0 and no alignment.
double worst_error(const RunLog& log, const sim::Simulation& simulation) {
  const Pose origin_from_world = simulation.truth().front().world_from_sensor.inverse();
  double worst = 0;
  for (const auto& [stamp, pose] : log.trajectory()) {
    worst = std::max(
        worst, ((origin_from_world * simulation.world_from_sensor(stamp)).translation() - pose.translation())
                   .norm());
  }
  return worst;
}

double longest_loop(const RunLog& log, const sim::Simulation& simulation) {
  const Trajectory truth = simulation.truth();
  double longest = 0;
  for (const LoopLog& loop : log.loops) {
    longest = std::max(longest, (truth[loop.from].world_from_sensor.translation() -
                                 truth[loop.to].world_from_sensor.translation())
                                    .norm());
  }
  return longest;
}

TEST(Slam, ClosesNearlyEveryRevisitForwardAndReversed) {
  const sim::Simulation town(light_scenario("town", 0));
  const Outcome outcome = map_of(town, {0, town.size(), 3});
  const Trajectory truth = town.truth();
  int revisits = 0;
  int reversed = 0;
  int closed = 0;
  for (const Keyframe& keyframe : outcome.map.keyframes) {
    const Pose& here = truth[keyframe.frame].world_from_sensor;
    const std::span earlier(truth.data(), keyframe.frame > 100 ? keyframe.frame - 100 : 0);
    const auto visit = std::ranges::find_if(
        earlier, [&](const StampedPose& old) { return within(old.world_from_sensor, here, 5, 4); });
    if (visit == earlier.end()) continue;
    ++revisits;
    reversed += within(visit->world_from_sensor, here, 5, 120 * kDegree) ? 0 : 1;
    closed += static_cast<int>(std::ranges::count(outcome.log.loops, keyframe.frame, &LoopLog::from));
  }
  std::printf("closed %d of %d revisits, %d of them reversed\n", closed, revisits, reversed);
  EXPECT_GT(reversed, 10);
  EXPECT_GE(closed, 0.95 * revisits);
  EXPECT_LT(longest_loop(outcome.log, town), 16);
  EXPECT_LT(evaluate(outcome.log.trajectory(), truth, false).ate_rmse_m, 0.1);
  EXPECT_TRUE(outcome.log.frames.front().world_from_sensor.isApprox(Pose::Identity()));
}

// The whole pipeline, with its own poses, motion distortion and moving objects.
TEST(Slam, TheFieldLiesWithinAQuarterOfAVoxelOfTheTruth) {
  for (const auto& [scene, metres] : {std::pair{"town", 100.0}, {"rooms", 20.0}}) {
    sim::Scenario scenario = light_scenario(scene, metres);
    const sim::Simulation simulation(scenario);
    Slam slam({});
    Preprocessor preprocess({});
    for (std::size_t i = 0; i < simulation.size(); ++i) slam.add(preprocess(simulation.scan(i)));
    const NeuralMap map = conclude(std::move(slam).finish()).map;
    const NeuralField field = submap(map, map.main_piece());
    const Pose field_from_scene =
        (simulation.truth()[0].world_from_sensor * map.keyframes[0].world_from_sensor).inverse();

    scenario.lidar->noise_m = 0;
    scenario.moving_objects = scenario.motion_distortion = false;
    const sim::Simulation exact(scenario);
    double sum = 0;
    double known = 0;
    double all = 0;
    for (std::size_t i = 5; i < exact.size(); i += 10) {
      const Eigen::Isometry3f pose =
          (field_from_scene * exact.world_from_sensor(exact.stamp(i))).cast<float>();
      Points truth = thinned(exact.scan(i), map.voxel_size).points;
      for (Eigen::Vector3f& point : truth) point = pose * point;
      std::vector<FieldValue> values(truth.size());
      field.evaluate(truth, values);
      all += static_cast<double>(values.size());
      for (const FieldValue& value : values) {
        known += value.known() ? 1 : 0;
        sum += value.known() ? std::abs(value.distance) / map.voxel_size : 0;
      }
    }
    std::printf("%s: %.3f voxels off, on %.3f of the surface\n", scene, sum / known, known / all);
    EXPECT_LT(sum / known, 0.25);
    EXPECT_GT(known / all, 0.9);
  }
}

TEST(Slam, IdenticalBlocksCauseNoFalseLoop) {
  const sim::Simulation blocks(light_scenario("blocks", 0));
  const Outcome outcome = map_of(blocks, {0, blocks.size(), 3});
  EXPECT_FALSE(outcome.log.loops.empty());
  EXPECT_LT(longest_loop(outcome.log, blocks), 16);
  EXPECT_LT(worst_error(outcome.log, blocks), 1);
}

TEST(Slam, APieceThatNeverMeetsTheLargestIsKeptApart) {
  const sim::Simulation town(light_scenario("town", 40));
  Slam slam({});
  feed(slam, sim::Simulation(light_scenario("town", 40, 7)), {0, 8});
  feed(slam, town, {8, 38});
  const Outcome outcome = conclude(std::move(slam).finish());
  EXPECT_EQ(outcome.log.tracked(), 26);
  ASSERT_EQ(outcome.other_pieces.size(), 1);
  EXPECT_EQ(outcome.other_pieces[0].size(), 8);
  EXPECT_THAT(outcome.log.frames[0].lost, testing::HasSubstr("never met"));
  EXPECT_EQ(outcome.map.keyframes[0].frame, 12);
  EXPECT_TRUE(outcome.log.trajectory().front().world_from_sensor.isApprox(Pose::Identity()));
}

TEST(Slam, ASnapshotChangesNothing) {
  const sim::Simulation town(light_scenario("town", 30));
  Slam slam({});
  feed(slam, town, {0, 10});
  EXPECT_EQ(conclude(slam.snapshot()).log.tracked(), 10);
  feed(slam, town, {10, 20});
  const Outcome outcome = conclude(std::move(slam).finish());
  const Outcome plain = map_of(town, {0, 20});
  EXPECT_EQ(outcome.log.frames.back().world_from_sensor.matrix(),
            plain.log.frames.back().world_from_sensor.matrix());
  EXPECT_EQ(outcome.map.keyframes.back().points, plain.map.keyframes.back().points);
}

class SavedMap : public testing::Test {
 protected:
  const sim::Simulation town_{light_scenario("town", 0)};
  const NeuralMap map_ = map_of(town_, {0, 200, 2}).map;
};

TEST_F(SavedMap, ColdStartsArePlacedHereAndNowhereElse) {
  const sim::Simulation elsewhere(light_scenario("town", 200, 7));
  for (const std::size_t frame : {21, 95, 171}) {
    const RunLog log = localize(map_, town_, {frame, frame + 3}).log;
    EXPECT_GE(log.tracked(), 2) << frame;
    EXPECT_LT(worst_error(log, town_), 0.3) << frame;
    EXPECT_EQ(localize(map_, elsewhere, {frame, frame + 2}).log.tracked(), 0) << frame;
  }
}

TEST_F(SavedMap, TheSensorIsFoundAgainAfterBeingCarried) {
  Localizer localizer({}, map_);
  feed(localizer, town_, {150, 165});
  feed(localizer, town_, {20, 35});
  const RunLog log = std::move(localizer).finish().log;
  EXPECT_GE(log.tracked(), 28);
  EXPECT_LT(worst_error(log, town_), 0.3);
}

TEST_F(SavedMap, AnotherRecordingExtendsItInItsFrame) {
  const Outcome outcome = map_of(town_, {171, 300, 2}, {}, map_);
  EXPECT_EQ(outcome.log.tracked(), 65);
  EXPECT_LT(worst_error(outcome.log, town_), 0.5);
  EXPECT_TRUE(outcome.log.loops.at(0).to_loaded_map);
  EXPECT_EQ(outcome.map.main_piece().size(), outcome.map.keyframes.size());
  EXPECT_EQ(outcome.map.keyframes.back().recording, 1);
  EXPECT_GT(outcome.map.point_count(), map_.point_count());
}

TEST_F(SavedMap, AWrongInitialPoseOnlyDelaysTheJoin) {
  const Outcome outcome = map_of(town_, {101, 190, 2}, {.initial_pose = "0,0,0,90"}, map_);
  EXPECT_EQ(outcome.log.tracked(), 45);
  EXPECT_LT(worst_error(outcome.log, town_), 0.5);
}

TEST_F(SavedMap, ACarryBetweenTwoScansSmearsNeitherPose) {
  Localizer localizer({}, map_);
  feed(localizer, town_, {150, 160});
  Scan carried = town_.scan(30);
  carried.stamp = town_.stamp(160);
  ASSERT_EQ(localizer.add(Preprocessor({.voxel_size = 0.5})(carried)).lost, "");
  RunLog log = std::move(localizer).finish().log;
  log.frames.back().stamp = town_.stamp(30);
  EXPECT_LT(worst_error(log, town_), 0.3);
}

TEST_F(SavedMap, ASecondLapAddsLittle) {
  EXPECT_LT(map_of(town_, {1, 200, 2}, {}, map_).map.point_count(), 1.25 * map_.point_count());
}

TEST(Localizer, AnInitialPoseSettlesPlacesThatLookAlike) {
  const sim::Simulation blocks(light_scenario("blocks", 0));
  const NeuralMap map = map_of(blocks, {0, 450, 3}).map;
  const Pose truth = blocks.truth()[0].world_from_sensor.inverse() * blocks.truth()[70].world_from_sensor;
  const Eigen::Vector3d at = truth.translation();
  const double yaw = std::atan2(truth(1, 0), truth(0, 0)) / kDegree;
  EXPECT_LT(worst_error(localize(map, blocks, {70, 75}).log, blocks), 0.5);  // Right, or not placed at all.
  const std::string guess = testing::PrintToString(at.x() + 1.5) + "," + testing::PrintToString(at.y() - 1) +
                            ",0," + testing::PrintToString(yaw + 15);
  const RunLog log = localize(map, blocks, {70, 75}, {.initial_pose = guess}).log;
  EXPECT_GE(log.tracked(), 4);
  EXPECT_LT(worst_error(log, blocks), 0.5);
}

}  // namespace
}  // namespace cairn
