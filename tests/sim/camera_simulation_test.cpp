#include "cairn/sim/camera_simulation.h"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include "cairn/sim/scenario.h"
#include "refusal.h"

namespace cairn::sim {
namespace {

/// The camera faces a wall `distance` ahead, and slides to its own right at `speed`.
World wall(double distance, double speed = 0) {
  World world;
  world.mesh.add_box(Pose::Identity(), {distance, -500, -500}, {distance + 1, 500, 500});
  world.sensor = {[speed](double seconds) { return upright({0, -speed * seconds}); }, 1};
  return world;
}

/// Without noise, and with a focal length of 120 pixels.
CameraScenario exact(CameraMode mode = CameraMode::kRgbd) {
  return {.mode = mode, .camera = pinhole(160, 120), .noise = 0, .depth_noise_m = 0, .max_depth_m = 100};
}

template <typename Pixel>
Eigen::ArrayXXd values(const Image<Pixel>& image) {
  using Rows = Eigen::Array<Pixel, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const Rows>(image.pixels.data(), image.height, image.width).template cast<double>();
}

double rms(const Eigen::ArrayXXd& array) { return std::sqrt(array.square().mean()); }
double spread(const Eigen::ArrayXXd& array) { return rms(array - array.mean()); }

/// How `a` differs from `b` moved to the right by `shift` pixels.
double mismatch(const Eigen::ArrayXXd& a, const Eigen::ArrayXXd& b, int shift) {
  return rms(a.rightCols(a.cols() - shift) - b.leftCols(a.cols() - shift));
}

TEST(CameraSimulation, TruePosesPutDepthOnTheSurfaceThroughAnyLens) {
  Camera barrel = pinhole(40, 30);
  barrel.distortion = {-0.28, 0.07, 0.002, -0.001};
  Camera fisheye = pinhole(40, 30);
  fisheye.lens = Lens::kFisheye;
  fisheye.focal = {15, 15};
  for (const std::string& scene : scene_names()) {
    for (const Camera& camera : {barrel, fisheye}) {
      const CameraSimulation simulation({.scene = scene,
                                         .length_m = 3,
                                         .moving_objects = false,
                                         .camera = camera,
                                         .depth_noise_m = 0,
                                         .min_depth_m = 0.01,
                                         .max_depth_m = 100});
      const DepthImage depth = simulation.frame(2).depth;
      const Pose pose = simulation.truth()[2].world_from_sensor;
      EXPECT_GT((values(depth) > 0).count(), 450) << scene;
      for (int y = 0; y < depth.height; ++y) {
        for (int x = 0; x < depth.width; ++x) {
          if (depth.row(y)[x] == 0) continue;
          const Eigen::Vector3d point = double{depth.row(y)[x]} * camera.ray({x, y}).homogeneous();
          ASSERT_LT(simulation.distance_to_surface(pose * point), 1e-3) << scene << ' ' << x << ' ' << y;
        }
      }
    }
  }
}

TEST(CameraSimulation, ShowsTheSkyAboveTheGround) {
  const Frame frame = CameraSimulation({.scene = "town", .length_m = 1, .camera = pinhole(40, 30)}).frame(0);
  const Rgb sky = frame.colour.row(0)[20];
  EXPECT_GT(sky[2], sky[0] + 30);
  EXPECT_EQ(frame.depth.row(0)[20], 0);
  EXPECT_NEAR(frame.depth.row(29)[20], 1.8 * 30 / 14.5, 0.4);
}

TEST(CameraSimulation, RightImageIsTheLeftMovedByTheDisparity) {
  CameraScenario scenario = exact(CameraMode::kStereo);
  scenario.baseline_m = 0.5;
  const Frame frame = CameraSimulation(wall(6), scenario).frame(0);
  EXPECT_TRUE(frame.depth.empty());
  EXPECT_LT(mismatch(values(frame.grey), values(frame.right), 10), 0.2);
  EXPECT_GT(mismatch(values(frame.grey), values(frame.right), 9), 5);
}

TEST(CameraSimulation, TextureHasContrastWithoutAliasingNearAndFar) {
  for (const double distance : {0.5, 4.0, 40.0}) {
    // A quarter of a pixel a frame. Unfiltered edges would jump in one step, which doubles the ratio below.
    const CameraSimulation simulation(wall(distance, 2.5 * distance / 120), exact());
    const Eigen::ArrayXXd first = values(simulation.frame(0).grey);
    EXPECT_GT(spread(first), 12) << distance;
    EXPECT_LT(rms(values(simulation.frame(1).grey) - first) / rms(values(simulation.frame(4).grey) - first),
              0.35)
        << distance;
  }
}

TEST(CameraSimulation, EdgesOfObjectsAreSmoothed) {
  World world = wall(9);
  world.mesh.begin(Material::kFoliage);
  world.mesh.add_box(Pose::Identity(), {3, -0.001, -9}, {3.01, 9, 9});
  CameraScenario scenario = exact();
  scenario.camera.centre.x() = 80;
  scenario.bare_radius_m = 50;
  const Eigen::ArrayXXd grey = values(CameraSimulation(world, scenario).frame(0).grey);
  EXPECT_GT(grey(60, 81) - grey(60, 79), 20);
  EXPECT_NEAR(grey(60, 80), (grey(60, 79) + grey(60, 81)) / 2, 5);
}

TEST(CameraSimulation, NoiseHasTheChosenSpreadAndIsNewInEachFrame) {
  CameraScenario scenario = exact();
  scenario.noise = 4;
  scenario.depth_noise_m = 0.002;
  scenario.max_depth_m = 5;
  const CameraSimulation near(wall(2), scenario);
  EXPECT_NEAR(rms(values(near.frame(0).grey) - values(near.frame(1).grey)), 4 * std::sqrt(2), 0.25);
  EXPECT_NEAR(rms(values(near.frame(0).depth) - 2), 0.008, 0.0004);
  EXPECT_NEAR(rms(values(CameraSimulation(wall(4), scenario).frame(0).depth) - 4), 0.032, 0.0016);
  EXPECT_EQ(rms(values(CameraSimulation(wall(5.1), scenario).frame(0).depth)), 0);
}

TEST(CameraSimulation, BlurAveragesTheExposureInLinearLight) {
  const auto light = [](const Frame& frame) -> Eigen::ArrayXXd {
    GreyImage green(frame.colour.width, frame.colour.height);
    std::ranges::transform(frame.colour.pixels, green.pixels.begin(), [](const Rgb& rgb) { return rgb[1]; });
    return ((values(green) / 255 + 0.055) / 1.055).pow(2.4);
  };
  CameraScenario scenario = exact();
  const CameraSimulation sharp(wall(3, 1), scenario);
  scenario.rate_hz = 10 / 3.0;
  scenario.exposure_s = 0.3;
  scenario.sub_frames = 3;
  const Eigen::ArrayXXd blurred = light(CameraSimulation(wall(3, 1), scenario).frame(1));
  const Eigen::ArrayXXd mean = (light(sharp.frame(2)) + light(sharp.frame(3)) + light(sharp.frame(4))) / 3;
  EXPECT_LT((blurred - mean).abs().mean(), 0.002);
  EXPECT_GT((blurred - light(sharp.frame(3))).abs().mean(), 0.02);
}

TEST(CameraSimulation, RollingShutterTakesEachRowAtItsOwnTime) {
  World world = wall(5);
  world.sensor = {[](double seconds) { return upright({10 * seconds, 0}); }, 1};
  CameraScenario scenario = exact();
  scenario.readout_s = 0.03;
  const DepthImage depth = CameraSimulation(world, scenario).frame(1).depth;
  EXPECT_NEAR(depth.row(0)[7], 4.15, 0.002);
  EXPECT_NEAR(depth.row(119)[7], 3.85, 0.002);
}

TEST(CameraSimulation, BareStretchLosesItsTextureButKeepsItsDepth) {
  CameraScenario scenario = exact();
  scenario.bare_at_m = 9;
  scenario.bare_radius_m = 3;
  const CameraSimulation simulation(wall(2, 10), scenario);
  EXPECT_GT(spread(values(simulation.frame(0).grey)), 12);
  EXPECT_EQ(spread(values(simulation.frame(9).grey)), 0);
  EXPECT_NEAR(values(simulation.frame(9).depth).mean(), 2, 1e-4);
}

TEST(CameraSimulation, SeesAMoverWhereItIs) {
  World world = wall(20);
  world.admit({Body::kCar, {[](double seconds) { return upright({8, 10 * seconds - 5}, -0.5); }, 1}});
  const CameraSimulation simulation(world, exact());
  EXPECT_NEAR(simulation.frame(0).depth.row(60)[80], 20, 1e-3);
  EXPECT_NEAR(simulation.frame(5).depth.row(60)[80], 8 - 2.1, 1e-3);
}

TEST(CameraSimulation, DependsOnTheSeedButNotOnThreads) {
  const auto render = [](std::uint64_t seed, int threads) {
    return tbb::task_arena(threads).execute([&] {
      return CameraSimulation({.scene = "town", .seed = seed, .length_m = 5, .camera = pinhole(160, 120)})
          .frame(2);
    });
  };
  const Frame one = render(1, 1);
  const Frame two = render(1, 2);
  EXPECT_TRUE(one.colour == two.colour && one.depth == two.depth);
  EXPECT_FALSE(one.colour == render(2, 2).colour);
}

TEST(CameraSimulation, RecordingGivesTheChosenFrames) {
  const CameraSimulation simulation(wall(2, 1), exact(CameraMode::kMono));
  const auto recording = as_recording(simulation, "3:8:4");
  EXPECT_EQ(recording->size(), 2);
  EXPECT_EQ(recording->next().value().frame, 3);
  const PendingFrame last = recording->next().value();
  EXPECT_EQ(last.stamp, from_seconds(0.7));
  EXPECT_TRUE(last.decode().grey == simulation.frame(7).grey);
  EXPECT_FALSE(recording->next());
  EXPECT_EQ(as_recording(simulation)->size(), 11);
}

TEST(CameraSimulation, RefusesNonsenseAndSaysWhatWouldDo) {
  const auto refused = [](const CameraScenario& scenario, const char* advice) {
    EXPECT_THAT(refusal([&] { return CameraSimulation(scenario); }), testing::HasSubstr(advice));
  };
  refused({.camera = pinhole(5000, 10)}, "1 to 4096");
  refused({.mode = CameraMode::kStereo, .camera = {.width = 9, .height = 9, .lens = Lens::kFisheye}},
          "no distortion");
  refused({.rate_hz = 0}, "1 to 1000 Hz");
  refused({.exposure_s = 0.2}, "0.1 s between frames");
  refused({.sub_frames = 4}, "odd number");
  refused({.max_depth_m = 0}, "least depth < greatest depth");
}

}  // namespace
}  // namespace cairn::sim
