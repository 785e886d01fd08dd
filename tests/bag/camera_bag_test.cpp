#include "bag_fixture.h"
#include "cairn/inspect/inspect.h"
#include "cairn/io/image_file.h"

namespace cairn::bag {
namespace {

constexpr std::size_t kWidth = 32;
constexpr std::size_t kHeight = 24;

template <typename Pixel>
std::string filled(Pixel value, std::size_t pixels = kWidth * kHeight) {
  std::string bytes;
  while (pixels-- > 0) bytes += bytes_of(value);
  return bytes;
}

template <typename Pixel>
std::string filled_png(Pixel value) {
  Image<Pixel> picture(kWidth, kHeight);
  std::ranges::fill(picture.pixels, value);
  return encode_png(picture);
}

Written grey(const std::string& topic, Stamp stamp, std::uint8_t level = 100,
             const std::string& frame = "camera") {
  return image(topic, stamp, "mono8", kWidth, kHeight, filled(level), frame);
}

Written colour(Stamp stamp) {
  return image("/camera/color/image_raw", stamp, "bgr8", kWidth, kHeight, filled(Rgb{10, 20, 30}));
}

Written depth(Stamp stamp, std::uint16_t millimetres = 1500, const std::string& frame = "camera",
              const std::string& topic = "/camera/depth/image") {
  return image(topic, stamp, "16UC1", kWidth, kHeight, filled(millimetres), frame);
}

Written colour_info() { return camera_info("/camera/color/camera_info"); }

Frame first_frame(CameraRecording& recording) { return recording.next().value().decode(); }

TEST_F(BagTest, EveryKindOfDepthBecomesMetres) {
  const std::string unset = bytes_of(0, 1.88e9F, 4.6e-41F);
  // One zero and then 767 values: 1500, which folds to 3000 = 05670, and 766 differences of 0.
  const std::string rvl = bytes_of(32, 24, 0x1FFB18FEU, 0x50000000U) + std::string(384, 0);
  const std::vector<Written> kinds = {
      depth(at(0)),
      image("/camera/depth/image_rect_raw", at(0), "mono16", kWidth, kHeight, filled(std::uint16_t{1500})),
      image("/range", at(0), "32FC1", kWidth, kHeight, filled(1.5F)),
      compressed("/d/compressed", at(0), "16UC1; png compressed ", filled_png(std::uint16_t{1500})),
      compressed("/d/compressedDepth", at(0), "16UC1; compressedDepth",
                 unset + filled_png(std::uint16_t{1500})),
      compressed("/d/compressedDepth", at(0), "32FC1; compressedDepth png",
                 bytes_of(0, 9000.0F, -1000.0F) + filled_png(std::uint16_t{5000})),
      compressed("/d/compressedDepth", at(0), "16UC1; compressedDepth rvl", unset + rvl),
  };
  for (const Layout::Container container : {Layout::kRos1, Layout::kMcap, Layout::kSqlite}) {
    for (const Written& kind : kinds) {
      const auto recording = camera(save({colour(at(0)), kind, colour_info()}, {.container = container}));
      const Frame frame = first_frame(*recording);
      EXPECT_EQ(recording->rig().mode, CameraMode::kRgbd);
      EXPECT_FLOAT_EQ(frame.depth.pixels.at(1), 1.5F);
      EXPECT_FLOAT_EQ(frame.depth.pixels.back(), 1.5F);
      EXPECT_EQ(frame.colour.pixels.at(0), (Rgb{30, 20, 10}));
    }
  }
  options_.depth_scale = 5000;
  EXPECT_FLOAT_EQ(first_frame(*camera(save({colour(at(0)), depth(at(0)), colour_info()}))).depth.pixels[0],
                  0.3F);
}

TEST_F(BagTest, DepthIsPairedByNearestStampAndColourGoesOnWithout) {
  Messages messages = {colour_info()};
  for (const int time : {0, 33, 66, 100, 133}) messages.push_back(colour(at(time)));
  for (const int time : {30, 37, 119, 121})
    messages.push_back(recorded_at(at(9000 + time), depth(at(time), 1000 + time)));
  const auto recording = camera(save(messages));
  std::vector<long> found;
  while (const std::optional<PendingFrame> pending = recording->next()) {
    const Frame frame = pending->decode();
    found.push_back(frame.depth.empty() ? 0 : std::lround(1000 * frame.depth.pixels[0]) - 1000);
    EXPECT_EQ(frame.depth_stamp, frame.depth.empty() ? frame.stamp : at(found.back()));
  }
  EXPECT_THAT(found, ElementsAre(0, 30, 0, 119, 121));
  EXPECT_THAT(recording->notes(), Contains(HasSubstr("tracked alone: 2 of 5")));
}

TEST_F(BagTest, PairsHoldAcrossAJumpOfTheClock) {
  Messages messages = {colour_info()};
  for (std::int64_t i = 0; i < 12; ++i) {
    messages.push_back(recorded_at(at(100 * i), colour(at(100 * (i % 7)))));
    messages.push_back(recorded_at(at(100 * i), depth(at(100 * (i % 7)), 1000 + i)));
  }
  options_.frames = "8:";
  EXPECT_FLOAT_EQ(first_frame(*camera(save(messages))).depth.pixels.at(0), 1.008F);
}

TEST_F(BagTest, CamerasOnDifferentClocksAreRefusedWithBothRanges) {
  const std::filesystem::path path =
      save({colour(at(0)), colour(at(100)), depth(std::chrono::seconds(7)), colour_info()});
  EXPECT_THAT(refused(path),
              AllOf(HasSubstr("1700000000.000 to 1700000000.100"), HasSubstr("7.000 to 7.000")));
  options_.mode = "mono";
  EXPECT_EQ(camera(path)->size(), 2U);
}

TEST_F(BagTest, DepthFromAnotherViewpointIsRegisteredOrRefused) {
  Messages messages = {colour(at(0)), depth(at(0), 1000, "ir"), colour_info(),
                       transform("/tf_static", at(0), "camera", "ir", 0.2)};
  EXPECT_THAT(refused(save(messages)), AllOf(HasSubstr("0.200 m"), HasSubstr("no CameraInfo")));
  messages.push_back(camera_info("/camera/depth/camera_info"));
  // 0.2 m at 1 m is 6 pixels.
  const Frame frame = first_frame(*camera(save(messages)));
  EXPECT_EQ(frame.depth.row(12)[4], 0);
  EXPECT_FLOAT_EQ(frame.depth.row(12)[7], 1);
}

TEST_F(BagTest, ARealSenseBagNeedsNoOptions) {
  const std::filesystem::path path =
      save({colour(at(0)),
            compressed("/camera/color/image_raw/compressed", at(0), "rgb8; png compressed bgr8",
                       filled_png(Rgb{})),
            colour_info(), depth(at(0), 1000, "ir1"),
            depth(at(0), 2000, "camera", "/camera/aligned_depth_to_color/image_raw"),
            cloud("/camera/depth/color/points", at(0), 1, "camera_depth_optical_frame"),
            grey("/camera/infra1/image_rect_raw", at(0), 1, "ir1"),
            camera_info("/camera/infra1/camera_info", {.k1 = 0.1}),
            grey("/camera/infra2/image_rect_raw", at(2), 2, "ir2"),
            camera_info("/camera/infra2/camera_info", {.baseline = 0.05})});
  const Frame frame = first_frame(*camera(path));
  EXPECT_FLOAT_EQ(frame.depth.pixels.at(0), 2);
  EXPECT_EQ(frame.colour.pixels.at(0), (Rgb{30, 20, 10}));

  options_.mode = "stereo";
  const auto stereo = camera(path);
  EXPECT_NEAR(stereo->rig().baseline, 0.05, 1e-9);
  EXPECT_EQ(first_frame(*stereo).right.pixels.at(0), 2);
}

TEST_F(BagTest, TheBaselineComesFromTfWhereCameraInfoHasNone) {
  Messages messages = {grey("/left/image_raw", at(0), 1, "l"), grey("/right/image_raw", at(0), 2, "r"),
                       camera_info("/left/camera_info"), camera_info("/right/camera_info")};
  EXPECT_THAT(refused(save(messages)), HasSubstr("baseline"));
  messages.push_back(transform("/tf_static", at(0), "l", "r", 0.12));
  EXPECT_NEAR(camera(save(messages))->rig().baseline, 0.12, 1e-9);
}

TEST_F(BagTest, SeveralCamerasAreListedAndCanBePaired) {
  const std::filesystem::path path =
      save({grey("/a/image", at(0), 1), grey("/b/image", at(0), 2), camera_info("/a/camera_info"),
            camera_info("/b/camera_info", {.baseline = 0.3})});
  EXPECT_THAT(refused(path), AllOf(HasSubstr("/a/image (1 message), /b/image"), HasSubstr("--image-topic")));
  options_.image_topic = "/b/image";
  EXPECT_EQ(first_frame(*camera(path)).grey.pixels.at(0), 2);
  options_.image_topic = "";
  options_.right_topic = "/b/image";
  EXPECT_NEAR(camera(path)->rig().baseline, 0.3, 1e-9);
}

TEST_F(BagTest, LidarIsPreferredUnlessACameraIsAskedFor) {
  const std::filesystem::path path = save({cloud("/points", at(0)), colour(at(0)), colour_info()});
  EXPECT_EQ(lidar(path)->size(), 1U);
  options_.mode = "mono";
  EXPECT_EQ(camera(path)->size(), 1U);
  options_.mode = "rgbd";
  EXPECT_THAT(refused(path), HasSubstr("needs depth images"));
}

TEST_F(BagTest, ACalibrationFileOverrulesCameraInfoAndPlacesTheImu) {
  Messages messages = {grey("/other/image", at(0), 1), grey("/eye/image", at(0), 2), imu("/imu", at(30))};
  options_.image_topic = "/eye/image";
  EXPECT_THAT(refused(save(messages)), AllOf(HasSubstr("no CameraInfo"), HasSubstr("--calib")));
  messages.push_back(camera_info("/eye/camera_info"));
  options_.image_topic = "";
  options_.calib =
      write("chain.yaml",
            "cam0:\n  camera_model: pinhole\n  intrinsics: [44, 44, 16, 12]\n  resolution: [32, 24]\n  "
            "rostopic: /eye/image\n"
            "  distortion_model: radtan\n  distortion_coeffs: [0, 0, 0, 0]\n  timeshift_cam_imu: 0.03\n"
            "  T_cam_imu: [[1, 0, 0, 0.5], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n");
  const auto recording = camera(save(messages));
  EXPECT_EQ(recording->rig().camera.focal.x(), 44);
  EXPECT_EQ(first_frame(*recording).grey.pixels.at(0), 2);
  EXPECT_EQ(recording->platform().imu()->sensor_from_source->translation().x(), 0.5);
  EXPECT_EQ(recording->platform().samples_until(at(0)).imu.at(0).stamp, at(0));
}

TEST_F(BagTest, CameraInfoForAnotherSizeIsBinnedOrRefused) {
  const auto with = [&](const Lenses& lens) {
    return save({grey("/image", at(0)), camera_info("/camera_info", lens)});
  };
  const Camera binned = camera(with({.width = 64, .height = 48, .binning = 2}))->rig().camera;
  EXPECT_EQ(binned.focal.x(), 15);
  EXPECT_EQ(binned.centre.x(), 15.5);
  EXPECT_THAT(refused(with({.width = 64, .height = 48})), AllOf(HasSubstr("64x48"), HasSubstr("32x24")));
  EXPECT_THAT(refused(with({.focal = 0})), HasSubstr("camera matrix"));
}

TEST_F(BagTest, ACompressedMosaicIsStillAMosaic) {
  GreyImage mosaic(kWidth, kHeight);
  for (int y = 0; y < mosaic.height; y += 2) {
    for (int x = 0; x < mosaic.width; x += 2) mosaic.row(y)[x] = 200;
  }
  options_.detector = "ssd.onnx";
  const auto recording =
      camera(save({compressed("/image/compressed", at(0), "bayer_rggb8; png compressed ", encode_png(mosaic)),
                   camera_info("/camera_info")}));
  EXPECT_EQ(first_frame(*recording).colour.row(10)[10], (Rgb{200, 0, 0}));
}

TEST_F(BagTest, OneUnreadableImageCostsOneFrame) {
  const auto recording =
      camera(save({compressed("/image/compressed", at(0), "jpg", "rubbish"),
                   compressed("/image/compressed", at(100), "png", filled_png(std::uint8_t{7})),
                   camera_info("/camera_info")}));
  EXPECT_THAT(refusal([&] { first_frame(*recording); }), HasSubstr("/image/compressed, message 0"));
  EXPECT_EQ(first_frame(*recording).grey.pixels.at(0), 7);
}

TEST_F(BagTest, InspectionDescribesCameraBagsAndFolders) {
  const Inspection found = inspect(save({colour(at(0)), depth(at(0)), colour_info()}), options_);
  EXPECT_EQ(found.mode, "rgbd");
  EXPECT_EQ(found.streams.at(1).kind, "image");
  EXPECT_EQ(found.streams.at(2).kind, "depth");
  EXPECT_THAT(format_json(found), HasSubstr(R"("fx": 30.0)"));

  for (const std::string name : {"1.png", "2.png"}) {
    write("tum/rgb/" + name, filled_png(Rgb{}));
    write("tum/depth/" + name, filled_png(std::uint16_t{1000}));
  }
  const Inspection uncalibrated = inspect(folder() / "tum", options_);
  ASSERT_EQ(uncalibrated.streams.size(), 2U);
  EXPECT_EQ(uncalibrated.streams[1].name, "depth");
  EXPECT_EQ(uncalibrated.streams[1].count, 2U);
  EXPECT_EQ(uncalibrated.streams[1].image->encoding, "mono16");
  EXPECT_THAT(uncalibrated.problems, ElementsAre(HasSubstr("--calib")));
}

}  // namespace
}  // namespace cairn::bag
