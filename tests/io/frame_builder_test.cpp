#include "cairn/io/frame_builder.h"

#include <gmock/gmock.h>

#include <cmath>

#include "cairn/io/stream_pairing.h"
#include "camera_fixture.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;

const Camera kSmall{160, 120, {120, 120}, {79.5, 59.5}};

Calibration stereo_calibration(const Camera& camera, const Pose& left_from_right) {
  return {.source = "rig.yaml", .cameras = {{camera, Pose::Identity()}, {camera, left_from_right.inverse()}}};
}

Pose shifted(double x, double y = 0) { return Pose(Eigen::Translation3d(x, y, 0)); }

// A smooth pattern on the wall at z = 2 of the left camera.
GreyImage view_of_wall(const Camera& camera, const Pose& left_from_camera) {
  GreyImage image(camera.width, camera.height);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const Eigen::Vector3d way = left_from_camera.linear() * camera.ray({x, y}).homogeneous();
      const Eigen::Vector3d from = left_from_camera.translation();
      const Eigen::Vector3d at = from + way * (2 - from.z()) / way.z();
      image.row(y)[x] = static_cast<std::uint8_t>(
          std::lround(128 + 60 * std::sin(9 * at.x()) + 60 * std::sin(11 * at.y())));
    }
  }
  return image;
}

FrameBuilder builder_for(CameraMode mode, const Calibration& calibration, const RawImage& second,
                         const Options& options = {}) {
  Notes notes;
  return {mode, calibration, as_raw(noise_image(160, 120), "mono8"), second, options, notes};
}

std::string stereo_refusal(const Calibration& calibration) {
  return refusal(
      [&] { builder_for(CameraMode::kStereo, calibration, as_raw(noise_image(160, 120), "mono8")); });
}

TEST(StereoFrames, DistortedAndFisheyePairsBecomeWhatTheRigWouldSee) {
  Camera barrel = kSmall;
  barrel.distortion = {-0.28, 0.07, 0.002, -0.001};
  const Camera fisheye{160, 120, {100, 101}, {78, 61}, Lens::kFisheye, {0.02, -0.01}};
  const Pose left_from_right = Eigen::Translation3d(0.2, 0.01, -0.015) *
                               Eigen::AngleAxisd(0.05, Eigen::Vector3d(1, 2, 3).normalized());
  for (const Camera& camera : {barrel, fisheye}) {
    const RawImage left = as_raw(view_of_wall(camera, Pose::Identity()), "mono8");
    const RawImage right = as_raw(view_of_wall(camera, left_from_right), "mono8");
    Notes notes;
    const FrameBuilder builder(CameraMode::kStereo, stereo_calibration(camera, left_from_right), left, right,
                               {}, notes);
    const Rig& rig = builder.rig();
    EXPECT_FALSE(rig.camera.distorted());
    EXPECT_LT(rig.camera.focal.x(), 1.1 * camera.focal.x());
    const Pose left_from_rectified(Eigen::Matrix3d(rig.rectified_from_camera.transpose()));
    const GreyImage true_left = view_of_wall(rig.camera, left_from_rectified);
    const GreyImage true_right = view_of_wall(rig.camera, left_from_rectified * shifted(rig.baseline));
    const Frame frame = builder.build(left, right);
    // One pixel of error would be about 12 grey levels.
    for (std::size_t i = 0; i < true_left.pixels.size(); ++i) {
      ASSERT_NEAR(frame.grey.pixels[i], true_left.pixels[i], 3);
      ASSERT_NEAR(frame.right.pixels[i], true_right.pixels[i], 3);
    }
  }
}

TEST(StereoFrames, ImpossibleRigsAreRefusedWithTheValuesFound) {
  EXPECT_THAT(stereo_refusal(stereo_calibration(kSmall, shifted(-0.12))),
              AllOf(HasSubstr("rig.yaml"), HasSubstr("x -0.1200"), HasSubstr("swapped")));
  EXPECT_THAT(stereo_refusal(stereo_calibration(kSmall, shifted(0))), HasSubstr("baseline is zero"));
  EXPECT_THAT(stereo_refusal(stereo_calibration(kSmall, shifted(0, 0.1))), HasSubstr("not beside it"));
  EXPECT_THAT(stereo_refusal(stereo_calibration(
                  kSmall, shifted(0.1) * Eigen::AngleAxisd(1.2, Eigen::Vector3d::UnitX()))),
              HasSubstr("turned 68.8 degrees"));
  EXPECT_THAT(stereo_refusal({.source = "rig.yaml", .cameras = {{kSmall}}}), HasSubstr("--mode mono"));
  Calibration in_squares = stereo_calibration(kSmall, shifted(2.64));
  EXPECT_EQ(stereo_refusal(in_squares), "accepted");
  in_squares.metric = false;
  EXPECT_THAT(stereo_refusal(in_squares), HasSubstr("baseline is 2.64"));
}

TEST(StereoFrames, SwappedImagesAreRefused) {
  const GreyImage left = noise_image(160, 120);
  GreyImage moved = left;
  std::rotate(moved.pixels.begin(), moved.pixels.begin() + 6, moved.pixels.end());
  const Calibration calibration = stereo_calibration(kSmall, shifted(0.1));
  EXPECT_EQ(builder_for(CameraMode::kStereo, calibration, as_raw(moved, "mono8"))
                .build(as_raw(left, "mono8"), as_raw(moved, "mono8"))
                .right,
            moved);
  std::rotate(moved.pixels.begin(), moved.pixels.end() - 12, moved.pixels.end());
  EXPECT_THAT(refusal([&] { builder_for(CameraMode::kStereo, calibration, as_raw(moved, "mono8")); }),
              HasSubstr("images are swapped"));
}

TEST(CameraFrames, ACalibrationForAnotherSizeIsRefused) {
  const auto outcome = [](const Camera& camera) {
    return refusal([&] { builder_for(CameraMode::kMono, {.source = "c", .cameras = {{camera}}}, {}); });
  };
  EXPECT_THAT(outcome({320, 240, {240, 240}, {160, 120}}),
              HasSubstr("for 320x240, but the images are 160x120"));
  EXPECT_THAT(outcome({0, 0, {240, 240}, {160, 120}}), HasSubstr("(160, 120) is far from the middle"));
  EXPECT_EQ(outcome({0, 0, {120, 120}, {80, 60}}), "accepted");
}

TEST(DepthFrames, TheScaleIsGivenOrAskedFor) {
  const RawImage words = as_raw(flat_image<std::uint16_t>(160, 120, 5000), "16UC1");
  const auto metres = [](const RawImage& depth, double stated, double given) {
    const Calibration calibration{.source = "c", .cameras = {{kSmall}}, .depth_scale = stated};
    return builder_for(CameraMode::kRgbd, calibration, depth, {.depth_scale = given})
        .build(as_raw(noise_image(160, 120), "mono8"), depth)
        .depth.pixels[0];
  };
  EXPECT_FLOAT_EQ(metres(words, 5000, 0), 1);
  EXPECT_FLOAT_EQ(metres(words, 5000, 1000), 5);
  EXPECT_FLOAT_EQ(metres(as_raw(flat_image(160, 120, 1.5F), "32FC1"), 1000, 0), 1.5);
  EXPECT_THAT(refusal([&] { metres(words, 0, 0); }), HasSubstr("--depth-scale"));
  EXPECT_THAT(refusal([&] { metres(words, 0.001, 0); }), HasSubstr("typical depth is 5e+06 m"));
}

TEST(DepthFrames, AnotherViewpointIsRegisteredAndTheNearSurfaceHidesTheFar) {
  const Camera coarse{80, 60, {50, 50}, {39.5, 29.5}};
  DepthImage depth = flat_image(80, 60, 4.0F);
  for (int y = 0; y < 60; ++y) std::fill_n(depth.row(y) + 30, 10, 1.0F);
  const RawImage raw = as_raw(depth, "32FC1");
  const Calibration calibration{.source = "c",
                                .cameras = {{kSmall, Pose::Identity()}},
                                .depth = CameraCalibration{coarse, shifted(-0.1)}};
  const DepthImage seen = builder_for(CameraMode::kRgbd, calibration, raw)
                              .build(as_raw(noise_image(160, 120), "mono8"), raw)
                              .depth;
  // The post spans x from -0.1 to 0.1 m, or pixels 67.5 to 91.5. The depth camera cannot see just left of it.
  const float* row = seen.row(60);
  EXPECT_THAT(std::vector(row, row + 58), Each(FloatEq(4)));
  EXPECT_THAT(std::vector(row + 60, row + 67), Each(0));
  EXPECT_THAT(std::vector(row + 68, row + 92), Each(FloatEq(1)));
  EXPECT_THAT(std::vector(row + 92, row + 160), Each(FloatEq(4)));
}

TEST(DepthFrames, AnotherSizeNeedsItsOwnCalibration) {
  const RawImage half = as_raw(flat_image(80, 60, 2.0F), "32FC1");
  Calibration calibration{.source = "c", .cameras = {{kSmall}}};
  const auto depth = [&] {
    return builder_for(CameraMode::kRgbd, calibration, half)
        .build(as_raw(noise_image(160, 120), "mono8"), half)
        .depth;
  };
  EXPECT_THAT(refusal(depth), HasSubstr("depth is 80x60 and colour 160x120"));
  calibration.depth = CameraCalibration{{80, 60, {50, 50}, {39.5, 29.5}}};
  EXPECT_THAT(refusal(depth), HasSubstr("nothing says where it is"));
  calibration.depth->camera.focal = {60, 60};
  EXPECT_EQ(depth(), flat_image(160, 120, 2.0F));
}

std::vector<int> partners_of(const std::vector<int>& first_ms, const std::vector<int>& second_ms) {
  const auto stamps = [](const std::vector<int>& times) {
    std::vector<Stamp> values;
    for (const int time : times) values.emplace_back(std::chrono::milliseconds(time));
    return values;
  };
  Notes notes;
  std::vector<int> indices;
  for (const auto& partner :
       pair_by_time({"rgb", stamps(first_ms)}, {"depth", stamps(second_ms)}, kDepthTolerance, notes)) {
    indices.push_back(partner ? static_cast<int>(*partner) : -1);
  }
  return indices;
}

TEST(StreamPairing, TakesTheNearestWithinTheTolerance) {
  EXPECT_THAT(partners_of({0, 33, 66, 100, 200}, {-10, 2, 12, 50, 121, 190, 199}),
              ElementsAre(1, 3, 3, -1, 6));
}

TEST(StreamPairing, SurvivesStraysAndAClockThatJumpsBack) {
  EXPECT_THAT(partners_of({0, 100, 200, 300}, {0, 100, 9000, 300}), ElementsAre(0, 1, -1, 3));
  EXPECT_THAT(partners_of({0, 100, 200, 3, 103, 203}, {3, 103, 203, 0, 100, 200}),
              ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(StreamPairing, ClocksThatNeverMeetAreRefusedWithBothRanges) {
  EXPECT_THAT(
      refusal([] {
        partners_of({0, 100}, {5000, 5100});
      }),
      AllOf(HasSubstr("rgb runs from 0.000 to 0.100 s"), HasSubstr("depth runs from 5.000 to 5.100 s")));
}

}  // namespace
}  // namespace cairn
