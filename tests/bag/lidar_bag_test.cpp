#include "bag_fixture.h"
#include "cairn/bag/bag.h"
#include "cairn/inspect/inspect.h"
#include "cairn/io/map_file.h"

namespace cairn::bag {
namespace {

namespace fs = std::filesystem;

const std::vector<Layout> kLayouts = {
    {.container = Layout::kRos1},
    {.container = Layout::kRos1, .compression = "bz2"},
    {.container = Layout::kRos1, .compression = "lz4"},
    {.container = Layout::kMcap},
    {.container = Layout::kMcap, .compression = "zstd"},
    {.container = Layout::kMcap, .compression = "lz4", .ros1_encoding = true},
    {.container = Layout::kMcap, .big_endian = true, .per_chunk = 0},
    {.container = Layout::kSqlite},
    {.container = Layout::kSqlite, .compression = "zstd"},
};

// Scan i has x = i + 1, and another topic's message follows it.
Messages drive(int scans, std::size_t points = 3, int first = 0) {
  Messages messages;
  for (int i = first; i < first + scans; ++i) {
    messages.push_back(cloud("/points", at(100L * i), static_cast<float>(i + 1), "lidar", points));
    messages.push_back({"/log", "std_msgs/String", at(100L * i + 1), [](Out& out) { out.text("hello"); }});
  }
  return messages;
}

void expect_drive(const std::vector<Scan>& scans, std::size_t points = 3) {
  for (std::size_t i = 0; i < scans.size(); ++i) {
    EXPECT_EQ(scans[i].frame, i);
    EXPECT_EQ(scans[i].stamp, at(100 * i));
    ASSERT_EQ(scans[i].points.size(), points);
    EXPECT_EQ(scans[i].points.back(), Eigen::Vector3f(i + 1, points - 1, 0));
    EXPECT_FLOAT_EQ(scans[i].times.at(points - 1), 0.1F);
  }
}

std::vector<Stamp> stamps_of(Recording& recording) {
  std::vector<Stamp> stamps;
  for (const Scan& scan : all_scans(recording)) stamps.push_back(scan.stamp);
  return stamps;
}

// Recorded 0.1 s apart, an hour after `at(0)`.
Messages stamped(const std::vector<Stamp>& stamps) {
  Messages messages;
  for (const Stamp stamp : stamps)
    messages.push_back(recorded_at(at(3'600'000 + 100 * messages.size()), cloud("/points", stamp)));
  return messages;
}

TEST_F(BagTest, EveryContainerGivesTheSameScans) {
  for (const Layout& layout : kLayouts) {
    const auto recording = lidar(save(drive(7), layout));
    const std::vector<Scan> scans = all_scans(*recording);
    EXPECT_EQ(recording->size(), 7U);
    EXPECT_EQ(scans.size(), 7U) << layout.ending() << layout.compression;
    expect_drive(scans);
    EXPECT_THAT(all_notes(recording->notes()), Not(HasSubstr("cut")));
  }
}

TEST_F(BagTest, MessagesWrittenOutOfOrderComeByRecordTime) {
  Messages messages = drive(7);
  std::ranges::reverse(messages);
  std::swap(messages[1], messages[9]);
  for (const Layout& layout : kLayouts) {
    const std::vector<Scan> scans = all_scans(*lidar(save(messages, layout)));
    EXPECT_EQ(scans.size(), 7U);
    expect_drive(scans);
  }
}

TEST_F(BagTest, ACrashedRecorderLosesNothingThatItWrote) {
  for (Layout layout : kLayouts) {
    if (layout.container == Layout::kSqlite) continue;
    layout.crashed = true;
    const fs::path path = save(drive(7), layout);
    for (const std::size_t zeros : {0, 5000}) {
      fs::resize_file(path, fs::file_size(path) + zeros);
      const auto recording = lidar(path);
      EXPECT_EQ(all_scans(*recording).size(), 7U) << layout.ending() << layout.compression;
      EXPECT_THAT(recording->notes(), Contains(HasSubstr("cut short")));
    }
  }
}

TEST_F(BagTest, ACutAtAnyByteKeepsEveryWholeChunk) {
  for (const Layout& layout : kLayouts) {
    if (layout.container == Layout::kSqlite) continue;
    const fs::path path = folder() / ("cut" + layout.ending());
    const std::vector<std::size_t> ends = write_bag(path, drive(4), layout);
    for (std::size_t size = fs::file_size(path); size-- > 0;) {
      fs::resize_file(path, size);
      std::vector<Scan> scans;
      const std::string cause = refusal([&] { scans = all_scans(*lidar(path)); });
      const std::size_t whole = std::ranges::upper_bound(ends, size) - ends.begin();
      ASSERT_GE(scans.size(), (whole + 1) / 2)
          << layout.ending() << layout.compression << " at " << size << ": " << cause;
      if (scans.empty()) {
        ASSERT_THAT(cause, HasSubstr(path.string()));
      }
      expect_drive(scans);
    }
  }
}

TEST_F(BagTest, ACutDatabaseGivesOnlyWholeScans) {
  const fs::path path = save(drive(20, 1000), {.container = Layout::kSqlite});
  const std::size_t full = fs::file_size(path);
  for (std::size_t size = full - 1; size > 2000; size -= 1777) {
    fs::resize_file(path, size);
    std::vector<Scan> scans;
    const std::string cause = refusal([&] { scans = all_scans(*lidar(path)); });
    EXPECT_GE(scans.size() + 3, 20 * size / full) << size << ": " << cause;
    expect_drive(scans, 1000);
  }
}

TEST_F(BagTest, ADamagedChunkCostsOnlyItsOwnMessages) {
  const fs::path path = folder() / "damaged.mcap";
  const auto ends = write_bag(path, drive(6), {.compression = "lz4", .per_chunk = 2});
  std::string bytes = read_file(path);
  bytes[ends[4] - 6] ^= 1;
  const auto recording = lidar(write("damaged.mcap", bytes));
  EXPECT_THAT(stamps_of(*recording), ElementsAre(at(0), at(100), at(300), at(400), at(500)));
  EXPECT_THAT(recording->notes(), Contains(HasSubstr("damaged chunk")));
}

TEST_F(BagTest, SplitBagsAreReadInNumericOrderWithoutStraysOrMetadata) {
  for (const Layout& layout : {kLayouts[0], kLayouts[4], kLayouts[7]}) {
    const fs::path parts = folder() / ("run" + layout.ending());
    for (int part = 0; part < 11; ++part) {
      write_bag(parts / ("run_" + std::to_string(part) + layout.ending()), drive(2, 3, 2 * part), layout);
    }
    write(parts / ("._run_0" + layout.ending()), "stray");
    write(parts / ("run_11" + layout.ending()), "");
    const auto recording = lidar(parts);
    const std::vector<Scan> scans = all_scans(*recording);
    EXPECT_EQ(scans.size(), 22U);
    expect_drive(scans);
    const std::string notes = all_notes(recording->notes());
    EXPECT_THAT(notes, AllOf(HasSubstr("in 11 files"), HasSubstr("run_11")));
    EXPECT_EQ(notes.find("no metadata.yaml") == std::string::npos, layout.container == Layout::kRos1);
  }
}

TEST_F(BagTest, MetadataThatDisagreesWithTheFilesIsNotBelieved) {
  save(drive(5), {.container = Layout::kSqlite});
  for (const std::string count : {"5", "2", "[x"}) {
    const fs::path metadata = write("metadata.yaml",
                                    "rosbag2_bagfile_information:\n  topics_with_message_count:\n"
                                    "    - {topic_metadata: {name: /log}, message_count: 5}\n"
                                    "    - {topic_metadata: {name: /points}, message_count: " +
                                        count + "}");
    EXPECT_EQ(all_scans(*lidar(metadata)).size(), 5U);
  }
}

TEST_F(BagTest, BagsAreKnownByTheirBytesWhateverTheirNames) {
  fs::rename(save(drive(2), kLayouts[7]), folder() / "50% done?#.BAG");
  EXPECT_EQ(lidar(folder())->size(), 2U);
  fs::rename(save(drive(3)), folder() / "download");
  EXPECT_EQ(lidar(folder() / "download")->size(), 3U);
  Out bare{.cdr = true};
  cloud("", at(0), 1).write(bare);
  EXPECT_THAT(stamps_of(*lidar(write("message.bin", std::string{0, 1, 0, 0} + bare.bytes))),
              ElementsAre(at(0)));
  EXPECT_THAT(refused(write("text.bag", "version https://git-lfs")),
              AllOf(HasSubstr("text.bag"), HasSubstr("copied whole")));
  EXPECT_THAT(refused(write("run.db3.zstd", "\x28\xB5\x2F\xFD")), HasSubstr("zstd -d"));
  EXPECT_THAT(refused(write("old.bag", "#ROSBAG V1.2\n")), HasSubstr("rosbag fix"));
}

TEST_F(BagTest, LivoxPointsKeepTheirTimes) {
  const Written livox{"/livox/lidar", "livox_ros_driver2/CustomMsg", at(0), [](Out& out) {
                        out.header(at(0), "livox").put(at(0).count(), 3, 'a', 'b', 'c', 'd').u32(3);
                        out.put(0, 1.0F, 2.0F, 3.0F, 'r', 't', 'l').put(5, 0.0F, 0.0F, 0.0F, 'r', 't', 'l');
                        out.put(99'000'000, 4.0F, 5.0F, 6.0F, 'r', 't', 'l');
                      }};
  for (const Layout& layout : kLayouts) {
    const Scan scan = all_scans(*lidar(save({livox}, layout))).at(0);
    EXPECT_THAT(scan.points, ElementsAre(Eigen::Vector3f(1, 2, 3), Eigen::Vector3f(4, 5, 6)));
    EXPECT_THAT(scan.times, ElementsAre(0, testing::FloatEq(0.099F)));
  }
}

TEST_F(BagTest, PaddedRowsAndNegativeFloatTimesAreRead) {
  const Written organised{"/points", "sensor_msgs/PointCloud2", at(0), [](Out& out) {
                            out.header(at(0), "velodyne").u32(2).u32(1).u32(4);
                            std::size_t offset = 0;
                            for (const char* name : {"x", "y", "z", "time"})
                              out.text(name).u32(4 * offset++).put(std::uint8_t{7}).u32(1);
                            out.put(false).u32(16).u32(20).block(
                                bytes_of(1.0F, 2.0F, 3.0F, -0.1F, 9.0F, 4.0F, 5.0F, 6.0F, 0.0F, 9.0F));
                          }};
  const Scan scan = all_scans(*lidar(save({organised}))).at(0);
  EXPECT_EQ(scan.points.at(1), Eigen::Vector3f(4, 5, 6));
  EXPECT_FLOAT_EQ(scan.times.at(0), -0.1F);
}

TEST_F(BagTest, SizesPastTheLimitsAreRefusedAndReadingGoesOn) {
  Messages messages = drive(3);
  messages[2].write = [](Out& out) { out.header(at(100), "lidar").u32(60000).u32(60000); };
  const auto recording = lidar(save(messages));
  recording->next();
  EXPECT_THAT(refusal([&] { recording->next(); }),
              AllOf(HasSubstr("test.mcap: /points, message 1"), HasSubstr("limit")));
  EXPECT_EQ(recording->next()->frame, 2U);

  std::string bytes = read_file(save(drive(3), kLayouts[2]));
  bytes.replace(bytes.rfind("size=") + 5, 4, bytes_of(0xF0000000U));
  const auto bomb = lidar(write("bomb.bag", bytes));
  EXPECT_EQ(all_scans(*bomb).size(), 2U);
  EXPECT_THAT(bomb->notes(), Contains(HasSubstr("over the limit of 512 MiB")));
}

TEST_F(BagTest, HeaderStampsRuleOverRecordTimes) {
  const std::vector<Stamp> from_zero = {Stamp(0), Stamp(100'000'000), Stamp(200'000'000)};
  const auto recording = lidar(save(stamped(from_zero)));
  EXPECT_EQ(stamps_of(*recording), from_zero);
  EXPECT_THAT(all_notes(recording->notes()), Not(HasSubstr("stand in")));
}

TEST_F(BagTest, RecordTimesStandInForZeroOrFrozenStamps) {
  for (const Stamp unset : {Stamp(0), at(5)}) {
    const auto recording = lidar(save(stamped(std::vector(6, unset))));
    EXPECT_EQ(stamps_of(*recording).at(5), at(3'600'500));
    EXPECT_THAT(recording->notes(), Contains(HasSubstr("times of recording stand in")));
  }
  EXPECT_THAT(stamps_of(*lidar(save(stamped({Stamp(0), at(100), Stamp(0), at(300)})))),
              ElementsAre(at(0), at(100), at(200), at(300)));
}

TEST_F(BagTest, StrayStampsAreDroppedButAJumpIsKept) {
  const auto recording = lidar(save(
      stamped({at(9000), at(9100), at(9100), at(9200), at(50), at(9300), at(0), at(100), at(200), at(300)})));
  EXPECT_THAT(stamps_of(*recording),
              ElementsAre(at(9000), at(9100), at(9200), at(9300), at(0), at(100), at(200), at(300)));
  EXPECT_THAT(all_notes(recording->notes()),
              AllOf(HasSubstr("stamp: 2, first frame 2"), HasSubstr("jumps by -9.300 s at frame 6")));
}

TEST_F(BagTest, ChosenFramesKeepTheirNumbers) {
  options_.frames = "-5::3";
  const std::vector<Scan> scans = all_scans(*lidar(save(drive(9))));
  ASSERT_EQ(scans.size(), 2U);
  EXPECT_EQ(scans[1].frame, 7U);
  EXPECT_EQ(scans[1].stamp, at(700));
  options_.frames = "20:";
  EXPECT_THAT(refused(save(drive(9))), HasSubstr("none of its 9 frames"));
}

TEST_F(BagTest, SeveralLidarsAreListedUnlessOnlyOneMakesSense) {
  Messages messages = {cloud("/front", at(0), 1), cloud("/registered", at(0), 2, "map"),
                       cloud("/camera/points", at(0), 3, "camera_optical_frame")};
  EXPECT_EQ(lidar(save(messages))->next()->points[0].x(), 1);
  messages.push_back(cloud("/rear", at(0), 4));
  EXPECT_THAT(refused(save(messages)),
              AllOf(HasSubstr("/front (1 message), /rear"), HasSubstr("--lidar-topic")));
  options_.lidar_topic = "rear";
  EXPECT_EQ(lidar(save(messages))->next()->points[0].x(), 4);
  options_.lidar_topic = "/raer";
  EXPECT_THAT(refused(save(messages)), AllOf(HasSubstr("'/raer'"), HasSubstr("/rear")));
}

TEST_F(BagTest, ABagWithNothingToTrackListsWhatItHas) {
  EXPECT_THAT(refused(save({imu("/imu", at(0))})),
              AllOf(HasSubstr("no PointCloud2"), HasSubstr("/imu (1 message)")));
}

TEST_F(BagTest, InspectionDescribesStreamsAndGaps) {
  Messages messages = drive(8, 200);
  messages.push_back(cloud("/points", at(2700), 5, "lidar", 200));
  messages.push_back(imu("/imu", at(0)));
  const Inspection found = inspect(save(messages), options_);
  ASSERT_EQ(found.streams.size(), 3U);
  EXPECT_EQ(found.streams[0].kind, "imu");
  EXPECT_EQ(found.streams[1].kind, "other");
  const StreamSummary& scans = found.streams[2];
  EXPECT_EQ(scans.count, 9U);
  EXPECT_EQ(scans.times->last, at(2700));
  EXPECT_EQ(scans.gaps->count, 1U);
  EXPECT_NEAR(scans.gaps->longest_s, 2, 1e-5);
  EXPECT_THAT(found.problems, testing::IsEmpty());
  EXPECT_THAT(format_json(found), AllOf(HasSubstr(R"("points": 200)"), HasSubstr(R"("sweep_s": 0.1)"),
                                        HasSubstr(R"("mode": "lidar")")));
  EXPECT_THAT(format_text(found), AllOf(HasSubstr("t u2, x f4"), HasSubstr("the longest 2.000 s")));
}

TEST_F(BagTest, InspectionSaysWhatWouldStopARun) {
  const Inspection far = inspect(save({cloud("/points", at(0), 4000, "lidar", 200)}), options_);
  EXPECT_THAT(far.problems, ElementsAre(HasSubstr("not in the sensor's frame")));
  EXPECT_THAT(refusal([&] { inspect(write("notes.txt", "x"), options_); }), HasSubstr("notes.txt"));
}

TEST_F(BagTest, InspectionDescribesCloudFilesAndMaps) {
  const Inspection scan =
      inspect(write("scan.bin", bytes_of(1.0F, 2.0F, 3.0F, 0.0F, 0.0F, 0.0F, 0.0F, 0.0F)), options_);
  EXPECT_THAT(format_json(scan), AllOf(HasSubstr(R"("count": 1)"), HasSubstr(R"("points": 1,)"),
                                       HasSubstr(R"("sweep_s": null)")));
  NeuralMap map;
  map.voxel_size = 0.25;
  map.keyframes.resize(2);
  const Inspection found = inspect(write("map.cairn", serialize_map(map)), options_);
  EXPECT_EQ(found.map->keyframes, 2U);
  EXPECT_EQ(found.map->unjoined_keyframes, 1U);
  EXPECT_THAT(format_text(found), HasSubstr("0.25 m"));
}

}  // namespace
}  // namespace cairn::bag
