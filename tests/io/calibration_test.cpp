#include "cairn/io/calibration.h"

#include <fmt/core.h>

#include "folder_fixture.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// One camera, in each dialect.
const std::string kRosFile = R"(image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: [500, 0, 320.5, 0, 501., 240.25, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.0625, 1e-3, -2.e-03, 0]
)";
const std::string kRosMessage = R"(header:
  frame_id: "camera"
height: 480
width: 640
distortion_model: "plumb_bob"
D: [-0.25, 0.0625, 0.001, -0.002, 0.0]
K: [500.0, 0.0, 320.5, 0.0, 501.0, 240.25, 0.0, 0.0, 1.0]
---
)";
const std::string kPinhole = R"(  camera_model: pinhole
  intrinsics: [500, 501, 320.5, 240.25] # fu, fv, cu, cv
  resolution: [640, 480]
)";
const std::string kKalibrCamera = kPinhole + R"(  distortion_model: radtan
  distortion_coeffs: [-0.25, 0.0625, 0.001, -0.002]
)";
const std::string kEurocFile = kPinhole + R"(  distortion_model: radial-tangential
  distortion_coefficients: [-0.25, 0.0625, 0.001, -0.002]
)";
const std::string kOpenCvFile = R"(image_width: 640
image_height: 480
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data:[ 500., 0., 3.2050000000000000e+02, 0., 501.,
       240.25, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 1
   cols: 14
   dt: d
   data: [ -0.25, 0.0625, 0.001, -0.002, 0., 0., 0., 0., 0., 0., 0., 0., 0., 0. ]
)";
const std::string kOrbSlamFile = R"(Camera.fx: 500.0
Camera.fy: 501.0
Camera.cx: 320.5
Camera.cy:240.25
Camera.k1: -0.25
Camera.k2: 0.0625
Camera.p1: 0.001
Camera.p2: -0.002
Camera.width: 640
Camera.height: 480
)";
const std::string kJsonFile = R"({"width":640, "height":480, "K":[[500,0,320.5],[0,501,240.25],[0,0,1]],
"D":[-0.25,0.0625,0.001,-0.002]})";
const std::string kKittiFile =
    "P0: 500 0 320.5 0 0 501 240.25 0 0 0 1 0\nP1: 500 0 320.5 -250 0 501 240.25 0 0 0 1 0\n";

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// A quarter turn about z, and a shift.
std::string transform(double x, double y) {
  return fmt::format("[[0, -1, 0, {}], [1, 0, 0, {}], [0, 0, 1, 0], [0, 0, 0, 1]]\n", x, y);
}

void expect_right_camera_at(const Calibration& calibration, double x) {
  ASSERT_EQ(calibration.cameras.size(), 2);
  const Pose left_from_right = calibration.cameras[0].camera_from_rig.value() *
                               calibration.cameras[1].camera_from_rig.value().inverse();
  EXPECT_LT((left_from_right.translation() - Eigen::Vector3d(x, 0, 0)).norm(), 1e-9) << calibration.dialect;
}

class CalibrationFile : public FolderTest {
 protected:
  Calibration read(const std::string& text) { return read_calibration(write("c.yaml", text)); }
  std::string refused(const std::string& text) {
    return refusal([&] { read(text); });
  }
};

TEST_F(CalibrationFile, EveryDialectGivesTheSameCameraHoweverItWasSaved) {
  for (const std::string& clean :
       {kRosFile, kRosMessage, "cam0:\n" + kKalibrCamera, kEurocFile, kOpenCvFile, kOrbSlamFile, kJsonFile}) {
    for (const std::string& text :
         {clean, "%YAML:1.0\n" + clean, "%YAML:1.0 # for OpenCV\n---\n" + clean,
          "\xEF\xBB\xBF%YAML 1.2\n" + clean, replace_all(clean, "\n", "\r\n"),
          replace_all(clean, "\n", "  \n\n# [a note\n"), replace_all(clean, ": ", ":\t"),
          replace_all("\n" + clean, "\n  ", "\n\t")}) {
      SCOPED_TRACE(text);
      const Camera camera = read(text).cameras.at(0).camera;
      EXPECT_EQ(camera.width, 640);
      EXPECT_EQ(camera.height, 480);
      EXPECT_EQ(camera.focal, Eigen::Vector2d(500, 501));
      EXPECT_EQ(camera.centre, Eigen::Vector2d(320.5, 240.25));
      EXPECT_EQ(camera.distortion, (std::array<double, 8>{-0.25, 0.0625, 0.001, -0.002}));
    }
  }
}

TEST_F(CalibrationFile, LinesOfNumbersReadTheSameWithAnySeparator) {
  for (const std::string& clean :
       {kKittiFile, std::string("500 501 320.5 240.25"), std::string("500 0 320.5\n0 501 240.25\n0 0 1\n")}) {
    for (const std::string& text :
         {clean, replace_all(clean, " ", "\t"), replace_all(clean, " ", ","), replace_all(clean, " ", "  "),
          replace_all(replace_all(clean, " ", ";"), ".", ","),
          "\xEF\xBB\xBF" + replace_all(clean, "\n", "\r\n\r\n"), "# in [px]\nfx fy cx cy\n" + clean}) {
      SCOPED_TRACE(text);
      const Camera camera = read(text).cameras.at(0).camera;
      EXPECT_EQ(camera.focal, Eigen::Vector2d(500, 501));
      EXPECT_EQ(camera.centre, Eigen::Vector2d(320.5, 240.25));
    }
  }
}

TEST_F(CalibrationFile, EveryStereoDialectPlacesTheRightCamera) {
  expect_right_camera_at(read(kKittiFile), 0.5);
  expect_right_camera_at(read(kOrbSlamFile + "Camera.bf: 250"), 0.5);
  expect_right_camera_at(
      read(replace_all(kOrbSlamFile, "Camera.", "Camera1.") +
           replace_all(kOrbSlamFile, "Camera.", "Camera2.") + "Stereo.T_c1_c2: " + transform(0.5, 0)),
      0.5);
  const auto side = [](const char* name, int shift) {
    return fmt::format("{0}.K: [400,0,320,0,400,240,0,0,1]\n{0}.P: [500,0,320,{1},0,500,240,0,0,0,1,0]\n",
                       name, shift);
  };
  const Calibration raw = read(kOrbSlamFile + side("LEFT", 0) + side("RIGHT", -250));
  expect_right_camera_at(raw, 0.5);
  EXPECT_EQ(raw.cameras[0].camera.focal.x(), 400);
  expect_right_camera_at(
      read("cam0:\n" + kKalibrCamera + "cam1:\n" + kKalibrCamera + "  T_cn_cnm1: " + transform(0, -0.5)),
      0.5);

  write("right.yaml",
        kRosFile + "projection_matrix: {data: [450, 0, 320, -225, 0, 450, 240, 0, 0, 0, 1, 0]}");
  expect_right_camera_at(read_calibration(write("left.yaml", kRosFile)), 0.5);

  write("intrinsics.yml",
        "M1: [500,0,320,0,500,240,0,0,1]\nD1: [0,0,0,0]\nM2: [500,0,320,0,500,240,0,0,1]\nD2: [0,0,0,0]");
  const Calibration opencv =
      read_calibration(write("extrinsics.yml", "R: [0,-1,0,1,0,0,0,0,1]\nT: [0,-0.5,0]"));
  expect_right_camera_at(opencv, 0.5);
  EXPECT_FALSE(opencv.metric);
}

TEST_F(CalibrationFile, KalibrWithoutAChainGoesByWayOfTheImu) {
  const std::string fisheye = replace_all(kKalibrCamera, "radtan", "equidistant");
  const Calibration calibration =
      read("cam0:\n" + fisheye + "  timeshift_cam_imu: -0.03\n  T_cam_imu: " + transform(0.1, 0.2) +
           "cam1:\n" + fisheye + "  T_cam_imu: " + transform(-0.4, 0.2));
  expect_right_camera_at(calibration, 0.5);
  EXPECT_EQ(calibration.cameras[0].camera.lens, Lens::kFisheye);
  EXPECT_EQ(calibration.cameras[0].imu_time_shift, std::chrono::milliseconds(-30));
  EXPECT_TRUE((calibration.cameras[0].camera_from_imu.value() * Eigen::Vector3d(1, 0, 0))
                  .isApprox(Eigen::Vector3d(0.1, 1.2, 0)));
}

TEST_F(CalibrationFile, EurocGathersItsSensorsFromTheirFolders) {
  write("cam1/sensor.yaml", kEurocFile + "  T_BS: " + transform(0, 0.5));
  write("imu0/sensor.yaml", "T_BS: " + transform(0, 2));
  const Calibration calibration =
      read_calibration(write("cam0/sensor.yaml", kEurocFile + "  T_BS: " + transform(0, 0)));
  expect_right_camera_at(calibration, 0.5);
  EXPECT_TRUE(calibration.cameras[0].camera_from_imu.value().isApprox(Pose(Eigen::Translation3d(2, 0, 0))));
}

TEST_F(CalibrationFile, KittiRawReachesTheImuByWayOfTheLidar) {
  write("calib_velo_to_cam.txt", "calib_time: 15-Mar-2012 11:37:16\nR: 0 -1 0 1 0 0 0 0 1\nT: 0 0 3\n");
  write("calib_imu_to_velo.txt", "R: 1 0 0 0 1 0 0 0 1\nT: 2 0 0\n");
  const Calibration calibration = read_calibration(write(
      "calib_cam_to_cam.txt", "R_rect_00: 1 0 0 0 1 0 0 0 1\n" + replace_all(kKittiFile, "P", "P_rect_0")));
  EXPECT_TRUE(
      calibration.cameras.at(1).camera_from_imu.value().translation().isApprox(Eigen::Vector3d(-0.5, 2, 3)));
}

TEST_F(CalibrationFile, GivesTheDepthScaleAndCamera) {
  EXPECT_EQ(read(kRosFile).depth_scale, 0);
  EXPECT_EQ(read(kRosFile + "depth_scale: 1000").depth_scale, 1000);
  EXPECT_EQ(read(kOrbSlamFile + "DepthMapFactor: 5000.0").depth_scale, 5000);
  const Calibration chain = read("cam0:\n" + kKalibrCamera + "cam1:\n" + kKalibrCamera +
                                 "  rostopic: /depth/image\n  T_cn_cnm1: " + transform(1, 0));
  EXPECT_EQ(chain.cameras.size(), 1);
  EXPECT_EQ(chain.depth.value().camera_from_rig.value().translation().x(), 1);
}

TEST_F(CalibrationFile, ErrorsGiveTheFileAndLine) {
  EXPECT_THAT(refused("%YAML:1.0\n" + replace_all(kRosFile, "320.5", "32O.5")),
              HasSubstr("c.yaml:4: camera_matrix: '32O.5'"));
  EXPECT_THAT(refused(replace_all(kRosFile, "320.5", "320,5")),
              HasSubstr("c.yaml:3: camera_matrix: 10 numbers"));
  EXPECT_THAT(refused(replace_all(kRosFile, "0, 1]", "0, 1")), testing::ContainsRegex("c.yaml:[678]: "));
  EXPECT_THAT(refused(replace_all(kRosFile, "500", "0")),
              AllOf(HasSubstr("c.yaml:3:"), HasSubstr("above 0")));
  EXPECT_THAT(refused(replace_all(kKittiFile, "-250", "")), HasSubstr("c.yaml:2: P1: 11 numbers"));
  EXPECT_THAT(refused(kOrbSlamFile + "Camera.fx: 600"),
              HasSubstr("c.yaml:1: Camera.fx: set again on line 11"));
  EXPECT_THAT(refused(replace_all(kOrbSlamFile, "Camera.fy", "fy")), HasSubstr("Camera.fy: missing"));
  EXPECT_THAT(refused(" " + kRosFile), HasSubstr("c.yaml:2: indented less"));
  EXPECT_THAT(refused("colour: blue"), HasSubstr("no camera in it"));
}

TEST_F(CalibrationFile, WhatCannotBeModelledIsRefusedNotIgnored) {
  EXPECT_THAT(refused(replace_all(kEurocFile, "pinhole", "omni")), HasSubstr("'omni' is not supported"));
  EXPECT_THAT(refused(replace_all(kRosFile, "plumb_bob", "fov")), HasSubstr("'fov' is not supported"));
  EXPECT_THAT(refused(replace_all(kOpenCvFile, "0., 0. ]", "0., 0.1 ]")), HasSubstr("coefficient 14"));
  EXPECT_THAT(refused(kEurocFile + "  T_BS: [2,0,0,0, 0,1,0,0, 0,0,1,0]"), HasSubstr("not a rotation"));
  EXPECT_THAT(refused(replace_all(kOpenCvFile, "distortion_coefficients", "distortion_coeficients")),
              HasSubstr("distortion_coeficients"));
}

TEST_F(CalibrationFile, NestingAliasesAndSizeAreLimited) {
  EXPECT_THAT(refused("a: " + std::string(500'000, '[')),
              HasSubstr("c.yaml:1: nested deeper than the limit"));
  EXPECT_THAT(refused("a:\n" + replace_all(std::string(100'000, '-'), "-", "- ")),
              HasSubstr("nested deeper"));
  EXPECT_THAT(refused("a: &a [*a]"), HasSubstr("nested deeper"));
  std::string aliases = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 12; ++i) {
    aliases +=
        fmt::format("a{0}: &a{0} [{1}1]\n", i, replace_all("xxxxxxxxx", "x", fmt::format("*a{}, ", i - 1)));
  }
  EXPECT_THAT(refused(aliases), HasSubstr("over the limit"));
  EXPECT_THAT(refused(std::string(2 << 20, ' ')), HasSubstr("limit of 1 MiB"));
}

TEST(CameraInfoMessage, RectifiedImagesTakeTheProjectionAndNoDistortion) {
  const CameraInfo info{640,
                        480,
                        "plumb_bob",
                        {0.1, 0, 0, 0},
                        {500, 0, 320, 0, 500, 240, 0, 0, 1},
                        {},
                        {450, 0, 321, -45, 0, 450, 241, 0, 0, 0, 1, 0}};
  EXPECT_EQ(from_camera_info(info).camera.focal.x(), 500);
  const CameraCalibration rectified = from_camera_info(info, true);
  EXPECT_EQ(rectified.camera.focal.x(), 450);
  EXPECT_FALSE(rectified.camera.distorted());
  EXPECT_NEAR(rectified.camera_from_rig.value().translation().x(), -0.1, 1e-12);
  EXPECT_THAT(refusal([] { from_camera_info({.width = 640, .height = 480}); }),
              HasSubstr("calibrate the camera"));
}

}  // namespace
}  // namespace cairn
