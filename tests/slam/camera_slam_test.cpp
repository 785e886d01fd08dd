#include "cairn/slam/camera_slam.h"

#include <gmock/gmock.h>

#include <cstdio>

#include "cairn/core/random.h"
#include "cairn/eval/evaluate.h"
#include "cairn/objects/boxes.h"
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
  std::optional<Spotter> spotter{};
};

Outcome drive(const sim::CameraSimulation& simulation, Trip trip) {
  trip.map.sparse.features = trip.options.features;
  const std::unique_ptr<Extractor> extractor = make_extractor(trip.options.features);
  CameraSlam slam(simulation.rig(), trip.options, std::move(trip.map));
  if (trip.spotter) slam.watch(*trip.spotter);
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

// Sees imagined things, 0.6 m wide, on the surfaces along the first 40 frames.
Spotter spotter_of_things(const sim::CameraSimulation& simulation, std::vector<Eigen::Vector3d>& things) {
  const Camera& camera = simulation.rig().camera;
  Random random(1);
  for (std::size_t i = 0; i < 40; i += 4) {
    const Frame frame = simulation.frame(i);
    const Eigen::Vector2f pixel = pixel_at(camera, random.uniform(0.2, 0.8), random.uniform(0.2, 0.8));
    const double depth = frame.depth.row(static_cast<int>(pixel.y()))[static_cast<int>(pixel.x())];
    if (depth > 0)
      things.push_back(simulation.world_from_sensor(frame.stamp) *
                       (depth * camera.ray(pixel.cast<double>()).homogeneous()));
  }
  const auto detect = [&](const Frame& frame) {
    std::vector<Detection> found;
    for (std::size_t i = 0; i < things.size(); ++i) {
      const Eigen::Vector3d seen = simulation.world_from_sensor(frame.stamp).inverse() * things[i];
      const auto corner = [&](double side) {
        return fractions_of(camera, camera.pixel((seen.head<2>().array() + side) / seen.z()).cast<float>());
      };
      const Box box{corner(-0.3).x(), corner(-0.3).y(), corner(0.3).x(), corner(0.3).y()};
      if (seen.z() > 0.5 && intersection(box, kWholeImage) == box)
        found.push_back({static_cast<std::uint16_t>(i), 0.8, box});
    }
    return found;
  };
  return {{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}, detect};
}

TEST(CameraSlam, ObjectsAloneJoinPiecesAndAreSurveyed) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  std::vector<Eigen::Vector3d> things;
  const Outcome outcome = drive(simulation, {.stretches = {{0, 25}, {170, 220}},
                                             .options = {.loops_words = false, .dense = false},
                                             .spotter = spotter_of_things(simulation, things)});
  EXPECT_EQ(outcome.log.tracked(), 75);
  EXPECT_LT(worst_offset(outcome.log, simulation), 0.1);
  ASSERT_FALSE(outcome.log.loops.empty());
  EXPECT_EQ(outcome.log.loops[0].detector, "objects");
  EXPECT_EQ(outcome.log.object_matches.at(0).frames.from, outcome.log.loops[0].from);

  ASSERT_GE(outcome.log.objects.size(), 2);
  const ObjectLog& best = outcome.log.objects[0];
  EXPECT_LT((simulation.truth()[0].world_from_sensor * best.position - things[std::stoi(best.name)]).norm(),
            0.2);
}

TEST(CameraSlam, GeometryRefusesPlacesWhoseObjectsAreAlike) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const Spotter always{
      {"cup"}, [](const Frame&) -> std::vector<Detection> {
        return {{0, 0.9, {0, 0, 0.3, 0.3}}, {0, 0.9, {0.4, 0, 0.7, 0.3}}, {0, 0.9, {0, 0.5, 0.3, 1}}};
      }};
  const Outcome outcome = drive(simulation, {.stretches = {{0, 15}, {100, 130}}, .spotter = always});
  EXPECT_EQ(outcome.log.tracked(), 30);
  EXPECT_TRUE(outcome.log.loops.empty() && outcome.log.object_matches.empty());
}

Spotter spotter_of_one(const char* name, const Box& box) {
  return {{name}, [=](const Frame&) { return std::vector<Detection>{{0, 0.9, box}}; }};
}

TEST(CameraSlam, AVehicleThatFillsMuchOfTheViewDoesNotDragThePose) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const Box vehicle{0.2, 0.15, 0.8, 1};
  // It keeps ahead of the camera, and has more corners than the scene.
  const auto follow = [&](Frame& frame, const Rig& rig) {
    for (int y = 0; y < frame.grey.height; ++y) {
      for (int x = 0; x < frame.grey.width; ++x) {
        const Eigen::Vector2f at = fractions_of(rig.camera, Eigen::Vector2i(x, y).cast<float>());
        if (!contains(vehicle, at.x(), at.y())) continue;
        frame.grey.row(y)[x] = static_cast<std::uint8_t>(Random(x / 7, y / 7).bits());
        frame.depth.row(y)[x] = 1;
      }
    }
  };
  Trip trip{.stretches = {{0, 40}}, .spoil = follow, .spotter = spotter_of_one("bus", vehicle)};
  const Outcome wary = drive(simulation, trip);
  EXPECT_EQ(wary.log.tracked(), 40);
  EXPECT_LT(worst_offset(wary.log, simulation), 0.05);
  const auto on_vehicle = [](const MapLandmark& landmark) {
    return std::abs(landmark.position.z() - 1) < 0.01;
  };
  EXPECT_LT(std::ranges::count_if(wary.map.sparse.landmarks, on_vehicle), 10);
  trip.options.filter_moving = false;
  EXPECT_GT(worst_offset(drive(simulation, trip).log, simulation), 0.5);
}

TEST(CameraSlam, ParkedVehiclesStayInTheMap) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const std::size_t landmarks = drive(simulation, {{{0, 25}}}).map.sparse.landmarks.size();
  for (const Box& car : {Box{0, 0, 0.5, 1}, kWholeImage}) {
    const Outcome outcome =
        drive(simulation, {.stretches = {{0, 25}}, .spotter = spotter_of_one("car", car)});
    EXPECT_EQ(outcome.log.tracked(), 25);
    EXPECT_GT(outcome.map.sparse.landmarks.size(), landmarks * 2 / 3);
  }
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
