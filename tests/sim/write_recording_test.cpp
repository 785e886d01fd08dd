#include "cairn/sim/write_recording.h"

#include "cairn/io/recording.h"
#include "cairn/io/trajectory_file.h"
#include "io/folder_fixture.h"

namespace cairn::sim {
namespace {

using WriteRecording = FolderTest;

TEST_F(WriteRecording, ReadsBackAsTheSameScansAndPoses) {
  for (const bool distorted : {true, false}) {
    const std::string name = distorted ? "timed" : "untimed";
    const Simulation simulation(
        {.scene = "corridor", .length_m = 0.1, .lidar = Lidar{.beams = 8}, .motion_distortion = distorted});
    write_recording(simulation, folder() / name / "");

    const auto recording = open_recording(folder() / name, {});
    const Trajectory truth = read_trajectory(folder() / (name + ".truth.tum")).poses;
    ASSERT_EQ(recording->size(), simulation.size());
    ASSERT_EQ(truth.size(), simulation.size());
    for (std::size_t frame = 0; frame < simulation.size(); ++frame) {
      const Scan read = recording->next().value();
      const Scan rendered = simulation.scan(frame);
      EXPECT_EQ(read.stamp, rendered.stamp);
      EXPECT_TRUE(read.points == rendered.points);
      EXPECT_TRUE(read.times == rendered.times);
      EXPECT_EQ(truth[frame].stamp, rendered.stamp);
      EXPECT_TRUE(truth[frame].world_from_sensor.isApprox(simulation.world_from_sensor(rendered.stamp)));
    }
  }
}

TEST_F(WriteRecording, CamerasReadBackAsTheSameFramesAndRig) {
  Camera barrel = pinhole(64, 48);
  barrel.distortion = {-0.2, 0.05, 0.001, -0.002, 0.01, 0.02};
  Camera fisheye = pinhole(64, 48);
  fisheye.lens = Lens::kFisheye;
  fisheye.distortion = {-0.01, 0.003};
  for (const auto& [mode, camera] : {std::pair(CameraMode::kRgbd, barrel),
                                     {CameraMode::kStereo, pinhole(64, 48)},
                                     {CameraMode::kMono, fisheye}}) {
    const std::string name = std::to_string(static_cast<int>(mode));
    const CameraSimulation simulation({.scene = "square",
                                       .length_m = 2,
                                       .mode = mode,
                                       .camera = camera,
                                       .depth_noise_m = 0,
                                       .max_depth_m = 30});
    const Trajectory truth = read_trajectory(write_recording(simulation, folder() / name)).poses;
    const auto recording = std::get<1>(open_any_recording(folder() / name, {}));
    const Rig& rig = recording->rig();
    EXPECT_EQ(rig.mode, mode);
    EXPECT_NEAR(rig.baseline, simulation.rig().baseline, 1e-9);
    EXPECT_TRUE(rig.camera.pixel({0.5, 0.4}).isApprox(camera.pixel({0.5, 0.4})));
    ASSERT_EQ(recording->size(), simulation.size());
    ASSERT_EQ(truth.size(), simulation.size());
    for (std::size_t frame = 0; frame < simulation.size(); ++frame) {
      const Frame read = recording->next().value().decode();
      const Frame rendered = simulation.frame(frame);
      EXPECT_EQ(read.stamp, rendered.stamp);
      EXPECT_THAT(read.grey.pixels, rendered.grey.pixels);
      EXPECT_TRUE(read.right == rendered.right);
      EXPECT_THAT(read.depth.pixels, testing::Pointwise(testing::FloatNear(3e-4), rendered.depth.pixels));
      EXPECT_TRUE(truth[frame].world_from_sensor.isApprox(simulation.world_from_sensor(read.stamp)));
    }
  }
}

TEST_F(WriteRecording, RefusesAFolderThatHoldsAnything) {
  const std::filesystem::path taken = write("taken/notes.txt", "mine").parent_path();
  const Simulation simulation({.scene = "corridor", .length_m = 0.1});
  EXPECT_THAT(refusal([&] { write_recording(simulation, taken); }), testing::HasSubstr("not empty"));
  EXPECT_FALSE(std::filesystem::exists(taken / "000000.pcd"));
}

}  // namespace
}  // namespace cairn::sim
