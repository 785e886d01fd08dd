#include "cairn/io/recording.h"

#include "io/folder_fixture.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::chrono_literals;

class RecordingTest : public FolderTest {
 protected:
  // Each scan's one point has its position in `names` as x.
  void write_scans(const std::vector<std::string>& names) {
    for (float x = 0; const std::string& name : names) write(name, bytes_of(x++, 1.F, 1.F, 0.F));
  }

  // One scan for each line.
  void write_timed_scans(const std::string& times) {
    for (int i = 0; i < std::ranges::count(times, '\n'); ++i) write_scans({std::to_string(i) + ".bin"});
    write("times.txt", times);
  }

  struct Read {
    std::unique_ptr<Recording> recording;
    std::vector<float> order;
    std::vector<std::size_t> frames;
    std::vector<Stamp> stamps;
  };

  Read read(const std::string& input = "", const std::string& frames = ":") {
    Options options;
    options.frames = frames;
    Read result;
    result.recording = open_recording(input.empty() ? folder() : folder() / input, options);
    while (const std::optional<Scan> scan = result.recording->next()) {
      result.order.push_back(scan->points.at(0).x());
      result.frames.push_back(scan->frame);
      result.stamps.push_back(scan->stamp);
    }
    return result;
  }
};

TEST_F(RecordingTest, FilesAreInNumericOrderAndStraysAreIgnored) {
  write_scans({"scan_2.bin", "scan_009.BIN", "scan_10.bin", "map.bin", "._scan_1.bin", ".DS_Store", "1.label",
               "1.pcd"});
  const Read result = read();
  EXPECT_THAT(result.order, ElementsAre(0, 1, 2));
  EXPECT_THAT(result.stamps, ElementsAre(0ms, 100ms, 200ms));
  EXPECT_THAT(result.recording->notes(),
              ElementsAre(HasSubstr("ignored"), "layout: folder of 3 KITTI scans", HasSubstr("0.1 s apart"),
                          HasSubstr("1.label belong to no frame"), HasSubstr("no deskewing")));
}

TEST_F(RecordingTest, NamesThatAreTimestampsGiveTheTimesInAnyUnit) {
  const std::vector<std::array<std::string, 2>> spellings = {
      {"1700000000.25", "1700000000.5"},
      {"1700000000250", "1700000000500"},
      {"n015-2018-07-24__LIDAR_TOP__1700000000250000", "n008-2018-08-01__LIDAR_TOP__1700000000500000"},
      {"1700000000250000000_top", "1700000000500000000_top"},
      {"1700000000_250000000", "1700000000_500000000"}};
  for (const auto& [first, second] : spellings) {
    write_scans({first + "/" + first + ".bin", first + "/" + second + ".bin"});
    const Read result = read(first);
    EXPECT_THAT(result.order, ElementsAre(0, 1)) << first;
    EXPECT_THAT(result.stamps, ElementsAre(1'700'000'000'250ms, 1'700'000'000'500ms)) << first;
  }
}

TEST_F(RecordingTest, NamesMayBeTimesSinceTheSensorStarted) {
  write_scans({"1622400000000.bin", "1622500000000.bin"});
  EXPECT_THAT(read().stamps, ElementsAre(1'622'400ms, 1'622'500ms));
}

TEST_F(RecordingTest, ASingleFileIsOneScan) {
  write_scans({"1.bin", "2.bin"});
  EXPECT_THAT(read("2.bin").order, ElementsAre(1));
}

TEST_F(RecordingTest, KittiOdometryIsReadFromEitherFolder) {
  write_scans({"velodyne/000000.bin", "velodyne/000001.bin"});
  write("times.txt", "0.000000e+00\n1.037359e-01\n");
  EXPECT_THAT(read().stamps, ElementsAre(0ns, 103'735'900ns));
  EXPECT_THAT(read("velodyne/").stamps, ElementsAre(0ns, 103'735'900ns));
}

TEST_F(RecordingTest, KittiRawDatesAreUtc) {
  write_scans({"velodyne_points/data/0000000000.bin", "velodyne_points/data/0000000002.bin"});
  write("velodyne_points/timestamps.txt", "2011-09-26 13:02:25.964389445\n\n2011-09-26 13:02:26.000000001\n");
  EXPECT_THAT(read().stamps, ElementsAre(1'317'042'145'964'389'445ns, 1'317'042'146'000'000'001ns));
}

TEST_F(RecordingTest, TimesMayBeSavedInManyWays) {
  write_scans({"0.bin", "1.bin"});
  for (const char* times : {"\uFEFF0.5\r\n0.75\r\n", "# times\ntime [s]\n\n 0.5 # first\n0.75", "500\n750\n",
                            "frame,time\n0,0.5\n1,0.75\n", "0.bin\t0.5\n1.bin\t0.75\n", "0;0,5\n1;0,75\n",
                            "1970-01-01T00:00:00.5Z\n1970-01-01T00:00:00.75Z\n"}) {
    write("times.txt", times);
    EXPECT_THAT(read().stamps, ElementsAre(500ms, 750ms)) << times;
  }
}

TEST_F(RecordingTest, PartOfASequenceFindsItsTimesByFileNumber) {
  write_scans({"1.bin", "3.bin"});
  write("times.txt", "0.0\n0.1\n0.2\n0.3\n0.4\n");
  EXPECT_THAT(read().stamps, ElementsAre(100ms, 300ms));
}

TEST_F(RecordingTest, UnusableTimesAreRefused) {
  write_scans({"0.bin", "1.bin"});
  for (const auto& [times, cause] : {std::pair{"0.1\n", "1 times for 2 frames"},
                                     {"0.1\nnan\n", "times.txt:2: 'nan'"},
                                     {"0,1\n0,2\n", "decimal point"},
                                     {"1.7e9\n1.7e9\n", "all its times are equal"}}) {
    write("times.txt", times);
    EXPECT_THAT(refusal([&] { read(); }), AllOf(HasSubstr("times.txt"), HasSubstr(cause)));
  }
}

TEST_F(RecordingTest, ChosenFramesKeepTheirNumbersAndStamps) {
  write_scans({"0.bin", "1.bin", "2.bin", "3.bin", "4.bin"});
  const Read result = read("", "1:-1:2");
  EXPECT_EQ(result.recording->size(), 2);
  EXPECT_THAT(result.frames, ElementsAre(1, 3));
  EXPECT_THAT(result.stamps, ElementsAre(100ms, 300ms));
  EXPECT_THAT(refusal([&] { read("", "5:"); }), HasSubstr("none of its 5 frames"));
}

TEST_F(RecordingTest, StrayStampsAreDroppedAndCounted) {
  write_timed_scans("1.0\n1.1\n1.1\n1.3\n0.0\n1.5\n99.0\n1.7\n1.8\n9.0\n9.1\n");
  const Read result = read();
  EXPECT_THAT(result.frames, ElementsAre(0, 1, 3, 5, 7, 8, 9, 10));
  EXPECT_EQ(result.recording->size(), 11);
  EXPECT_THAT(result.recording->notes(), Contains(HasSubstr("stamp: 3, first frame 2")));
}

TEST_F(RecordingTest, AClockThatJumpsForGoodLosesNoFrame) {
  write_timed_scans("50.0\n50.1\n50.2\n1.0\n1.1\n1.2\n1.3\n");
  const Read result = read();
  EXPECT_EQ(result.frames.size(), 7);
  EXPECT_THAT(result.recording->notes(), Contains("the clock jumps by -49.200 s at frame 3"));
}

TEST_F(RecordingTest, ReadingGoesOnAfterABadFile) {
  write("0.bin", "cut");
  write_scans({"1.bin"});
  const auto recording = open_recording(folder(), {});
  EXPECT_THAT(refusal([&] { recording->next(); }), HasSubstr("0.bin"));
  EXPECT_EQ(recording->next().value_or(Scan{}).frame, 1);
}

TEST_F(RecordingTest, AnInputWithoutScansIsRefused) {
  write("notes.txt", "");
  EXPECT_THAT(refusal([&] { read(); }), HasSubstr("no cloud files"));
  EXPECT_THAT(refusal([&] { read("notes.txt"); }), HasSubstr("notes.txt: not a known kind"));
  EXPECT_THAT(refusal([&] { read("absent"); }), HasSubstr("absent: no such file"));
}

}  // namespace
}  // namespace cairn
