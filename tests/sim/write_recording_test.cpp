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

TEST_F(WriteRecording, RefusesAFolderThatHoldsAnything) {
  const std::filesystem::path taken = write("taken/notes.txt", "mine").parent_path();
  const Simulation simulation({.scene = "corridor", .length_m = 0.1});
  EXPECT_THAT(refusal([&] { write_recording(simulation, taken); }), testing::HasSubstr("not empty"));
  EXPECT_FALSE(std::filesystem::exists(taken / "000000.pcd"));
}

}  // namespace
}  // namespace cairn::sim
