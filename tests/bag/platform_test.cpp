#include "bag_fixture.h"

namespace cairn::bag {
namespace {

// Ten scans, and then, as converters write them, all of the IMU's samples: one each 10 ms from `start`.
Messages with_imu(Stamp start = at(0), double up = 9.8) {
  Messages messages;
  for (std::int64_t i = 0; i < 10; ++i) messages.push_back(cloud("/points", at(100 * i + 5)));
  for (std::int64_t i = 0; i < 100; ++i)
    messages.push_back(imu("/imu", start + std::chrono::milliseconds(10 * i), up));
  return messages;
}

TEST_F(BagTest, EachSampleComesOnceAndReachesPastItsFrame) {
  for (const Layout::Container container : {Layout::kRos1, Layout::kMcap, Layout::kSqlite}) {
    const auto recording = lidar(save(with_imu(), {.container = container}));
    std::int64_t count = 0;
    while (const std::optional<Scan> scan = recording->next()) {
      for (const ImuSample& sample : recording->platform().samples_until(scan->stamp).imu) {
        EXPECT_EQ(sample.stamp, at(10 * count++));
        EXPECT_EQ(sample.angular_velocity, Eigen::Vector3d(0.25, 0, 0));
        EXPECT_EQ(sample.acceleration, Eigen::Vector3d(0, 0, 9.8));
      }
      EXPECT_EQ(at(10 * (count - 1)), scan->stamp + std::chrono::milliseconds(5));
    }
    EXPECT_EQ(count, 92);
    EXPECT_FALSE(recording->platform().imu()->sensor_from_source);
  }
}

TEST_F(BagTest, AccelerationInGIsRecognised) {
  const auto recording = lidar(save(with_imu(at(0), 1)));
  EXPECT_DOUBLE_EQ(recording->platform().samples_until(at(900)).imu.back().acceleration.z(), 9.80665);
  EXPECT_THAT(recording->notes(), Contains(HasSubstr("in g")));
}

TEST_F(BagTest, AnImuOnAnotherClockIsSetAsideWithBothRanges) {
  const auto recording = lidar(save(with_imu(std::chrono::seconds(1622))));
  EXPECT_EQ(recording->platform().imu(), nullptr);
  EXPECT_TRUE(recording->platform().samples_until(at(900)).imu.empty());
  EXPECT_THAT(recording->notes(), Contains(AllOf(HasSubstr("1622.000 to 1622.990"),
                                                 HasSubstr("1700000000.005 to 1700000000.905"))));
}

TEST_F(BagTest, StrayAndNonFiniteSamplesAreSkipped) {
  Messages messages = with_imu();
  messages[20] = recorded_at(at(100), imu("/imu", at(99999)));
  messages[30] = imu("/imu", at(200), NAN);
  EXPECT_EQ(lidar(save(messages))->platform().samples_until(at(500)).imu.size(), 49U);
}

TEST_F(BagTest, SamplesFollowAJumpOfTheClockOnlyWithTheFrames) {
  Messages messages;
  for (std::int64_t i = 0; i < 100; ++i) {
    const Stamp stamp = at(10 * i + (i < 50 ? 5000 : 0));
    messages.push_back(recorded_at(at(10 * i), imu("/imu", stamp)));
    if (i % 10 == 0) messages.push_back(recorded_at(at(10 * i), cloud("/points", stamp)));
  }
  const auto recording = lidar(save(messages));
  EXPECT_EQ(recording->platform().samples_until(at(5600)).imu.size(), 50U);
  const std::vector<ImuSample> after = recording->platform().samples_until(at(600)).imu;
  ASSERT_EQ(after.size(), 11U);
  EXPECT_EQ(after[0].stamp, at(500));
}

TEST_F(BagTest, MountingsAndNamedFramesComeFromFixedTransforms) {
  Messages messages = with_imu();
  messages.push_back(transform("/tf_static", at(0), "/base_link", "lidar", 1, 90 * kDegree));
  for (std::int64_t i = 0; i < 5; ++i) {
    messages.push_back(transform("/tf", at(100 * i), "base_link", "/imu", 3));
    messages.push_back(transform("/tf", at(100 * i), "odom", "base_link", static_cast<double>(i)));
    messages.push_back(odometry("/odom", at(100 * i), static_cast<double>(i)));
    messages.push_back(odometry("/ground_truth/odom", at(100 * i), -1));
  }
  const auto recording = lidar(save(messages));
  Platform& platform = recording->platform();
  EXPECT_TRUE(platform.imu()->sensor_from_source->translation().isApprox(Eigen::Vector3d(0, -2, 0)));
  EXPECT_TRUE(platform.sensor_from("/base_link").translation().isApprox(Eigen::Vector3d(0, 1, 0)));
  EXPECT_TRUE(platform.wheels()->sensor_from_source->isApprox(platform.sensor_from("base_link")));
  EXPECT_EQ(platform.samples_until(at(250)).wheels.back().odom_from_base.translation().x(), 3);
  EXPECT_THAT(refusal([&] { static_cast<void>(platform.sensor_from("odom")); }),
              HasSubstr("base_link, imu, lidar"));
}

TEST_F(BagTest, TheImuAndItsMountingCanBeChosen) {
  Messages messages = with_imu();
  messages.push_back(imu("/a", at(0), 9.8, "lidar"));
  const std::filesystem::path path = save(messages);
  EXPECT_EQ(lidar(path)->platform().imu()->name, "/a");
  options_.imu_topic = "/imu";
  options_.imu_pose = "1,2,3,0";
  const auto recording = lidar(path);
  EXPECT_EQ(recording->platform().imu()->name, "/imu");
  EXPECT_EQ(recording->platform().imu()->sensor_from_source->translation(), Eigen::Vector3d(1, 2, 3));
  options_.imu_topic = "none";
  EXPECT_EQ(lidar(path)->platform().imu(), nullptr);
}

TEST_F(BagTest, AFolderHandsOverItsImuFile) {
  for (const char* name : {"1700000000.0", "1700000000.1"})
    write(std::string("mav0/cam0/data/") + name + ".pgm", "P5 2 2 255 abcd");
  write("mav0/cam0/sensor.yaml",
        "resolution: [2, 2]\nintrinsics: [2, 2, 0.5, 0.5]\ndistortion_model: radial-tangential\n"
        "distortion_coefficients: [0, 0, 0, 0]\nT_BS:\n  data: [1, 0, 0, 0.5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, "
        "0, 1]\n");
  write("mav0/imu0/data.csv",
        "#timestamp "
        "[ns],wx,wy,wz,ax,ay,az\r\n1700000000000000000,1,2,3,4,5,6\r\n1700000000005000000,1,2,3,4,5,7\r\n");
  const auto recording = camera(folder());
  ASSERT_NE(recording->platform().imu(), nullptr);
  EXPECT_EQ(recording->platform().imu()->sensor_from_source->translation().x(), -0.5);
  const ImuSample last = recording->platform().samples_until(at(100)).imu.at(1);
  EXPECT_EQ(last.stamp, at(5));
  EXPECT_EQ(last.angular_velocity, Eigen::Vector3d(1, 2, 3));
  EXPECT_EQ(last.acceleration, Eigen::Vector3d(4, 5, 7));
  write("mav0/imu0/data.csv", "1,2\n");
  EXPECT_THAT(camera(folder())->notes(), Contains(AllOf(HasSubstr("set aside"), HasSubstr("data.csv"))));
}

}  // namespace
}  // namespace cairn::bag
