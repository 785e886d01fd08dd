#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "cairn/core/option_table.h"
#include "cairn/io/config_file.h"
#include "cairn/io/file.h"
#include "cairn/io/stamp_text.h"
#include "cairn/io/trajectory_file.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

using FileTest = FolderTest;
using TrajectoryFileTest = FolderTest;
using ConfigTest = FolderTest;

std::ptrdiff_t count_files(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), {});
}

TEST_F(FileTest, StagedFilesAppearOnlyWhenPublished) {
  const fs::path path = write("a", "old");
  StagedFiles files(folder());
  files.write("a", "new");
  files.write("b", "more");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_FALSE(fs::exists(folder() / "b"));
  files.publish();
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(read_file(folder() / "b"), "more");
  EXPECT_EQ(count_files(folder()), 2);
}

TEST_F(FileTest, AWriteThatRunsOutOfRoomKeepsEarlierResults) {
  const fs::path path = write("a", "old");
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  const std::string message = refusal([&] {
    StagedFiles files(folder());
    files.write("a", "new");
    files.write("b", std::string(100, 'x'));
    files.publish();
  });
  ::setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  EXPECT_THAT(message, HasSubstr("/b: cannot write it"));
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(count_files(folder()), 1);
}

TEST_F(FileTest, ErrorsNameThePathAndCause) {
  write_file(folder() / "new/a", std::string(kMebibyte + 1, 'x'));
  EXPECT_THAT(refusal([&] { read_file(folder() / "new/a", kMebibyte); }), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(refusal([&] { read_file(folder() / "b"); }), HasSubstr("b: cannot read it: No such file"));
  EXPECT_THAT(refusal([&] { read_file(folder()); }), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal([&] { write_file(folder() / "new", ""); }),
              HasSubstr("new: cannot write it: Is a dir"));
  EXPECT_THAT(refusal([&] { write_file(folder() / "new/a/b", ""); }),
              HasSubstr("a: cannot write it: Not a dir"));
}

RC_GTEST_PROP(StampText, KeepsEveryNanosecond, (std::int64_t bits)) {
  const Stamp stamp(bits / 4);
  RC_ASSERT(parse_stamp(format_stamp(stamp)).value_or(Stamp::min()).count() == stamp.count());
  RC_ASSERT(parse_stamp(fmt::format("{}e-9", stamp.count())).value_or(Stamp::min()).count() == stamp.count());
}

TEST(StampText, RoundsToTheNanosecondAndRefusesWhatDoesNotFit) {
  EXPECT_EQ(parse_stamp("1.403715529112143517e+09"), Stamp(1'403'715'529'112'143'517));
  EXPECT_EQ(parse_stamp(".0000000015"), Stamp(2));
  EXPECT_EQ(parse_stamp("0e999999999"), Stamp(0));
  for (const char* text : {"", "1e10", "nan", "1.2.3", "1e", "12s"}) EXPECT_FALSE(parse_stamp(text)) << text;
}

TEST_F(TrajectoryFileTest, TumKeepsFullPrecision) {
  Pose pose = exp_se3(Twist(0, 0, 0, 0.1, -2, 0.3));
  pose.translation() << 458074.6042933629942, 5429380.172093272209, 1e-12;
  const Stamp stamp(1'706'282'470'098'386'526);
  const Trajectory poses = read_trajectory(write("a.tum", format_tum({{stamp, pose}}))).poses;
  ASSERT_EQ(poses.size(), 1);
  EXPECT_EQ(poses[0].stamp, stamp);
  EXPECT_EQ(poses[0].world_from_sensor.translation(), pose.translation());
  EXPECT_TRUE(poses[0].world_from_sensor.linear().isApprox(pose.linear(), 1e-14));
}

TEST_F(TrajectoryFileTest, EverySpellingGivesTheSamePose) {
  const auto read = [&](const char* text) { return format_tum(read_trajectory(write("a", text)).poses); };
  const std::string clean = read("1400000000.5 1 2 3 0.6 0 0 0.8\n");
  for (const char* text : {
           "\xEF\xBB\xBF# run 3\r\n\r\n1400000000.5\t1  2 3 0.6 0 0 0.8 # start\r\n",
           "My run\nt,x,y,z,qx,qy,qz,qw\n\"1400000000.5\", 1, 2, 3, 0.6, 0, 0, 0.8,\n,,,\n",
           "1400000000,5;1;2;3;0,6;0;0;0,8\n",
           "1400000000500000000 1 2 3 0.6 0 0 0.8\n",
           "1400000000500000000,1,2,3,0.8,0.6,0,0,0,0,0,0,0,0,0,0,0\n",
           ("#timestamp [ns], p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
            "q_RS_z []\n"
            "1400000000500000000,1,2,3,0.8,0.6,0,0\n"),
           ",vx,qw,qx,qy,qz,time (s),x,y,z\n0,9,0.8,0.6,0,0,1400000000.5,1,2,3\n",
       }) {
    EXPECT_EQ(read(text), clean) << text;
  }
}

TEST_F(TrajectoryFileTest, KittiHasNoTimesAndIsMadeOrthonormal) {
  const TrajectoryFile file = read_trajectory(write("a.txt", "0 -1.0001 0 4 0.9999 0 0 5 0 0 1 6\n"));
  EXPECT_FALSE(file.timed);
  const Pose& pose = file.poses.at(0).world_from_sensor;
  EXPECT_TRUE(pose.linear().isUnitary(1e-14));
  EXPECT_TRUE((pose * Eigen::Vector3d::UnitX()).isApprox(Eigen::Vector3d(4, 6, 6), 1e-4));
}

TEST_F(TrajectoryFileTest, ErrorsGiveTheLine) {
  for (const auto& [text, cause] : {std::pair{"# nothing\n", "a: it has no rows"},
                                    {"\n1 2 3\n", "a:2: 3 columns"},
                                    {"0 1 2 3 0 0 0 1\n1 1 2\n", "a:2: 3 values, but line 1 has 8"},
                                    {"x 1 2 3 0 0 0 1\n", "a:1: 'x' is not a finite number"},
                                    {"0 1 2 3 0 0 0 1\n#N/A 1 2 3 0 0 0 1\n", "a:2: '#N/A' is not a"},
                                    {"0 1 2 3 0 0 0 0\n", "a:1: the quaternion has length 0"},
                                    {"1 2 3 4 5 6 7 8 9 1 2 3\n", "a:1: 12 values, but not KITTI's"}}) {
    const fs::path path = write("a", text);
    EXPECT_THAT(refusal([&] { read_trajectory(path); }), HasSubstr(cause));
  }
}

TEST_F(ConfigTest, TheSavedOptionsLoadBackExactly) {
  Options saved;
  saved.frames = "10:20";
  saved.elevation_offset = 0.1 + 0.2;
  saved.deskew = false;
  Options loaded;
  load_config(write("c.yaml", format_config(saved)), loaded);
  EXPECT_EQ(loaded.elevation_offset, saved.elevation_offset);
  for (const OptionInfo& info : option_table())
    EXPECT_EQ(option_text(loaded, info), option_text(saved, info));
}

TEST_F(ConfigTest, OnlyTheKeysGivenChange) {
  Options options;
  options.threads = 3;
  load_config(write("c.yaml", "# nothing\n"), options);
  load_config(write("c.yaml", "\xEF\xBB\xBF---\r\nmax-range:  50 # m\r\n\r\ndeskew: No\r\n"), options);
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.max_range, 50);
  EXPECT_FALSE(options.deskew);
}

TEST_F(ConfigTest, ErrorsGiveTheLine) {
  const std::vector<std::array<std::string, 2>> cases = {
      {"threads: 1\nvoxel_sise: 1\n", "c.yaml:2: unknown option 'voxel_sise'; did you mean 'voxel_size'?"},
      {"\nthreads: many\n", "c.yaml:2: threads is 'many'"},
      {"threads: 1\nthreads: 2\n", "c.yaml:2: 'threads' is set twice"},
      {"threads: [1]\n", "c.yaml:1: 'threads' needs one plain value"},
      {"threads=1\n", "c.yaml:1: expected lines of 'key: value'"},
      {"threads: 1\nb: c: d\n", "c.yaml:2:"},
      {"a: " + std::string(5000, '['), "c.yaml:1: nested too deeply"}};
  for (const auto& [text, cause] : cases) {
    const fs::path path = write("c.yaml", text);
    Options options;
    EXPECT_THAT(refusal([&] { load_config(path, options); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace cairn
