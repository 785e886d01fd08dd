#include "cairn/io/calibration_dialects.h"

#include <algorithm>
#include <cmath>

#include "cairn/core/text.h"

namespace cairn {
namespace {

using File = CalibrationEntries;
using Cameras = std::vector<CameraCalibration>;

template <std::size_t Count>
void read_matrix(const File& file, const std::string& key, std::array<double, Count>& matrix) {
  if (file.has(key)) std::ranges::copy(file.numbers(key, {Count}), matrix.begin());
}

// One key with both numbers, or a key for each.
CameraInfo read_size(const File& file, const std::string& key, const std::string& height_key = "") {
  if (!file.has(key)) return {};
  const std::vector<double> size =
      height_key.empty() ? file.numbers(key, {2}) : std::vector{file.number(key), file.number(height_key)};
  if (!std::ranges::all_of(size, [](double n) { return n >= 0 && n < 1e9 && n == std::floor(n); })) {
    throw file.error(key, fmt::format("{}x{} is no size in pixels", size[0], size[1]));
  }
  return {.width = static_cast<int>(size[0]), .height = static_cast<int>(size[1])};
}

std::array<double, 9> camera_matrix(const std::vector<double>& fx_fy_cx_cy) {
  const auto& v = fx_fy_cx_cy;
  return {v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1};
}

std::vector<double> read_distortion(const File& file, const std::string& key) {
  return file.has(key) ? file.numbers(key, {0, 4, 5, 8, 12, 14}) : std::vector<double>{};
}

CameraCalibration camera_at(const File& file, const std::string& key, const CameraInfo& info,
                            bool rectified = false) {
  return file.at(key, [&] { return from_camera_info(info, rectified); });
}

// ROS's camera_info file, a printed CameraInfo message, or what OpenCV's calibration samples write.
Cameras read_ros(const File& file) {
  const std::string key = file.first_of({"camera_matrix", "cameraMatrix", "Camera_Matrix", "K", "k"});
  if (key.empty()) return {};
  CameraInfo info = file.has("width")         ? read_size(file, "width", "height")
                    : file.has("image_Width") ? read_size(file, "image_Width", "image_Height")
                                              : read_size(file, "image_width", "image_height");
  read_matrix(file, key, info.k);
  read_matrix(file, file.first_of({"rectification_matrix", "R", "r"}), info.r);
  read_matrix(file, file.first_of({"projection_matrix", "P", "p"}), info.p);
  const std::string distortion = file.first_of({"distortion_coefficients", "Distortion_Coefficients",
                                                "distCoeffs", "dist_coeffs", "dist_coeff", "dist", "D", "d"});
  info.d = read_distortion(file, distortion);
  info.distortion_model = file.number_or("fisheye_model", 0) != 0 ? "fisheye" : file.text("distortion_model");
  // Distortion under a name that is not known must not pass for none.
  const std::string unread = file.first_of({file.key_with("coef"), file.key_with("distor")});
  if (distortion.empty() && !unread.empty() && info.distortion_model != "none") {
    throw file.error(unread, "found no distortion_coefficients to go with it; give them under that name");
  }
  return {camera_at(file, key, info)};
}

// Kalibr's cameras and EuRoC's differ only in the spelling of a key.
CameraCalibration read_pinhole(const File& file, const std::string& prefix, const std::string& distortion) {
  const std::string model = file.text(prefix + "camera_model");
  if (!model.empty() && lower_case(model) != "pinhole") {
    throw file.error(
        prefix + "camera_model",
        fmt::format("'{}' is not supported; calibrate as pinhole-radtan or pinhole-equi", excerpt(model)));
  }
  CameraInfo info = read_size(file, prefix + "resolution");
  info.k = camera_matrix(file.numbers(prefix + "intrinsics", {4}));
  info.distortion_model = file.text(prefix + "distortion_model");
  const bool none = info.distortion_model.empty() || info.distortion_model == "none";
  if (!none || file.has(prefix + distortion)) info.d = file.numbers(prefix + distortion);
  CameraCalibration camera = camera_at(file, prefix + "intrinsics", info);
  camera.camera_from_rig.reset();
  camera.topic = file.text(prefix + "rostopic");
  return camera;
}

Cameras read_kalibr(const File& file) {
  Cameras cameras;
  for (std::string at = "cam0."; file.has(at + "intrinsics"); at = fmt::format("cam{}.", cameras.size())) {
    CameraCalibration camera = read_pinhole(file, at, "distortion_coeffs");
    if (file.has(at + "T_imu_cam")) camera.camera_from_imu = read_pose(file, at + "T_imu_cam").inverse();
    if (file.has(at + "T_cam_imu")) camera.camera_from_imu = read_pose(file, at + "T_cam_imu");
    const double shift = file.number_or(at + "timeshift_cam_imu", 0);
    if (std::abs(shift) > 4e9) throw file.error(at + "timeshift_cam_imu", "too large for a time in seconds");
    camera.imu_time_shift = from_seconds(shift);
    if (cameras.empty()) {
      camera.camera_from_rig = Pose::Identity();
    } else if (file.has(at + "T_cn_cnm1") && cameras.back().camera_from_rig) {
      camera.camera_from_rig = read_pose(file, at + "T_cn_cnm1") * *cameras.back().camera_from_rig;
    } else if (camera.camera_from_imu && cameras[0].camera_from_imu) {
      camera.camera_from_rig = *camera.camera_from_imu * cameras[0].camera_from_imu->inverse();
    }
    cameras.push_back(camera);
  }
  return cameras;
}

Cameras read_euroc(const File& file) {
  if (!file.has("intrinsics")) return {};
  CameraCalibration camera = read_pinhole(file, "", "distortion_coefficients");
  if (file.has("T_BS")) camera.camera_from_rig = read_pose(file, "T_BS").inverse();
  return {camera};
}

Cameras read_kitti(const File& file) {
  if (file.has("Q")) return {};  // OpenCV's extrinsics have a P1 and a P2 too.
  Cameras cameras;
  for (std::size_t i = 0; i < 4; ++i) {
    const std::string key = file.first_of({fmt::format("P{}", i), fmt::format("P_rect_0{}", i)});
    if (key.empty()) continue;
    CameraInfo info = read_size(file, fmt::format("S_rect_0{}", i));
    read_matrix(file, key, info.p);
    cameras.push_back(camera_at(file, key, info, true));
  }
  return cameras;
}

Cameras read_opencv_stereo(const File& file, const File& extrinsics) {
  Cameras cameras;
  for (const std::string n : {"1", "2"}) {
    const std::string key = file.first_of({"M" + n, "K" + n, "cameraMatrix" + n});
    if (key.empty()) break;
    CameraInfo info = read_size(file, "image_width", "image_height");
    read_matrix(file, key, info.k);
    info.d = read_distortion(file, file.first_of({"D" + n, "distCoeffs" + n}));
    info.distortion_model = file.text("distortion_model");
    cameras.push_back(camera_at(file, key, info));
  }
  if (cameras.size() < 2) return cameras;
  cameras[1].camera_from_rig.reset();
  if (extrinsics.has("T")) cameras[1].camera_from_rig = read_rotation_and_translation(extrinsics);
  return cameras;
}

CameraCalibration read_orbslam_camera(const File& file, const std::string& at) {
  CameraInfo info = read_size(file, "Camera.width", "Camera.height");
  info.k = camera_matrix(
      {file.number(at + "fx"), file.number(at + "fy"), file.number(at + "cx"), file.number(at + "cy")});
  info.distortion_model = file.text("Camera.type");
  const bool fisheye = info.distortion_model.starts_with("Kannala");
  for (const char* term : fisheye ? std::vector{"k1", "k2", "k3", "k4"}
                                  : std::vector{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}) {
    info.d.push_back(file.number_or(at + term, 0));
  }
  return camera_at(file, at + "fx", info);
}

Cameras read_orbslam(const File& file) {
  const std::string fx = file.first_of({"Camera1.fx", "Camera.fx"});
  if (fx.empty()) return {};
  Cameras cameras = {read_orbslam_camera(file, fx.substr(0, fx.size() - 2))};
  const std::string left_from_right = file.first_of({"Stereo.T_c1_c2", "Tlr"});
  Pose camera_from_stated = Pose::Identity();
  if (file.has("LEFT.K")) {
    // The `Camera.` keys are then of the images after rectification.
    cameras.clear();
    for (const std::string side : {"LEFT.", "RIGHT."}) {
      CameraInfo info = read_size(file, side + "width", side + "height");
      read_matrix(file, side + "K", info.k);
      read_matrix(file, side + "R", info.r);
      read_matrix(file, side + "P", info.p);
      info.d = read_distortion(file, side + "D");
      cameras.push_back(camera_at(file, side + "K", info));
    }
    camera_from_stated = *cameras[0].camera_from_rig;
  } else if (!left_from_right.empty()) {
    cameras.push_back(read_orbslam_camera(file, "Camera2."));
    cameras[1].camera_from_rig = read_pose(file, left_from_right).inverse();
  } else if (file.has("Camera.bf") || file.has("Stereo.b")) {
    const double baseline = file.number_or("Stereo.b", file.number_or("Camera.bf", 0) / file.number(fx));
    cameras.push_back({cameras[0].camera, Pose(Eigen::Translation3d(-baseline, 0, 0))});
  }
  if (const std::string key = file.first_of({"IMU.T_b_c1", "Tbc"}); !key.empty()) {
    cameras[0].camera_from_imu = camera_from_stated * read_pose(file, key).inverse();
  }
  return cameras;
}

// `fx fy cx cy`, or the camera matrix.
Cameras read_bare_numbers(const File& file) {
  if (!file.has("numbers")) return {};
  CameraInfo info;
  const std::vector<double> values = file.numbers("numbers", {4, 9});
  if (values.size() == 4) {
    info.k = camera_matrix(values);
  } else {
    read_matrix(file, "numbers", info.k);
  }
  return {camera_at(file, "numbers", info)};
}

}  // namespace

Pose read_pose(const CalibrationEntries& file, const std::string& key) {
  Eigen::Matrix<double, 4, 4, Eigen::RowMajor> matrix = Eigen::Matrix4d::Identity();
  std::ranges::copy(file.numbers(key, {12, 16}), matrix.data());
  return file.at(key, [&] { return rigid_pose(matrix); });
}

Pose read_rotation_and_translation(const CalibrationEntries& file) {
  Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
  matrix.topLeftCorner<3, 3>() = Eigen::Matrix3d(file.numbers("R", {9}).data()).transpose();
  matrix.topRightCorner<3, 1>() = Eigen::Vector3d(file.numbers("T", {3}).data());
  return file.at("R", [&] { return rigid_pose(matrix); });
}

std::optional<Calibration> read_dialect(const CalibrationEntries& file,
                                        const CalibrationEntries& extrinsics) {
  Calibration result{.source = file.path()};
  const auto is = [&](const char* dialect, Cameras cameras) {
    result.dialect = dialect;
    result.cameras = std::move(cameras);
    return !result.cameras.empty();
  };
  if (is("OpenCV", read_opencv_stereo(file, extrinsics))) {
    result.metric = false;
    return result;
  }
  const bool known = is("Kalibr", read_kalibr(file)) || is("EuRoC", read_euroc(file)) ||
                     is("ORB-SLAM", read_orbslam(file)) || is("KITTI", read_kitti(file)) ||
                     is("ROS or OpenCV", read_ros(file)) || is("plain numbers", read_bare_numbers(file));
  return known ? std::optional(result) : std::nullopt;
}

}  // namespace cairn
