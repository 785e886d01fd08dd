#include "cairn/io/calibration.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "cairn/core/text.h"
#include "cairn/io/calibration_dialects.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

// In order of preference.
constexpr std::array kUsualNames = {"camera.y*ml",     "camera_info.y*ml",     "sensor.yaml",
                                    "calib.txt",       "calib_cam_to_cam.txt", "*camchain-imucam*.yaml",
                                    "*camchain*.yaml", "*imucam_chain.yaml",   "left.y*ml",
                                    "intrinsics.y*ml", "calib.y*ml",           "calibration.y*ml",
                                    "calibration.txt", "intrinsics.txt"};

// The file whose name has `to` in place of `from`, if there is one.
std::optional<fs::path> partner_file(const fs::path& path, std::string_view from, std::string_view to) {
  std::string name = path.filename();
  const std::size_t at = name.rfind(from);
  if (at == std::string::npos) return std::nullopt;
  const fs::path other = path.parent_path() / name.replace(at, from.size(), to);
  return fs::exists(other) ? std::optional(other) : std::nullopt;
}

double read_depth_scale(const CalibrationEntries& file) {
  const std::string key = file.first_of({"depth_scale", "DepthMapFactor", "RGBD.DepthMapFactor"});
  if (key.empty()) return 0;
  const double scale = file.number(key);
  if (scale <= 0) throw file.error(key, "it must be above 0: the units in a metre, such as 1000");
  return scale;
}

Calibration read_one(const fs::path& given) {
  const fs::path path = partner_file(given, "extrinsics", "intrinsics").value_or(given);
  const CalibrationEntries file(path);
  const std::optional<fs::path> extrinsics = partner_file(path, "intrinsics", "extrinsics");
  std::optional<Calibration> calibration =
      read_dialect(file, extrinsics && file.has("D2") ? CalibrationEntries(*extrinsics) : file);
  if (!calibration) {
    throw InputError(
        "{}: no camera in it; expected camera_matrix (ROS, OpenCV), cam0 (Kalibr), intrinsics (EuRoC), P0 or "
        "P_rect_00 (KITTI), M1 (OpenCV stereo), Camera.fx (ORB-SLAM), or the four numbers fx fy cx cy",
        path.string());
  }
  calibration->depth_scale = read_depth_scale(file);
  return std::move(*calibration);
}

// EuRoC keeps each sensor's file in that sensor's folder.
void add_euroc_sensors(const fs::path& path, Calibration& calibration) {
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  const fs::path right = folder.parent_path() / "cam1" / path.filename();
  const fs::path imu = folder.parent_path() / "imu0" / path.filename();
  if (folder.filename() == "cam0" && fs::exists(right))
    calibration.cameras.push_back(read_one(right).cameras[0]);
  Pose body_from_imu = Pose::Identity();
  if (fs::exists(imu)) {
    const CalibrationEntries file(imu);
    if (file.has("T_BS")) body_from_imu = read_pose(file, "T_BS");
  }
  for (CameraCalibration& camera : calibration.cameras) {
    if (camera.camera_from_rig) camera.camera_from_imu = *camera.camera_from_rig * body_from_imu;
  }
}

// KITTI's raw drives reach the IMU by way of the LiDAR, in two more files.
void add_kitti_imu(const fs::path& path, Calibration& calibration) {
  const auto camera_from_lidar = partner_file(path, "cam_to_cam", "velo_to_cam");
  const auto lidar_from_imu = partner_file(path, "cam_to_cam", "imu_to_velo");
  if (!camera_from_lidar || !lidar_from_imu) return;
  const CalibrationEntries file(path);
  if (!file.has("R_rect_00")) return;
  Pose rig_from_camera = Pose::Identity();
  rig_from_camera.linear() = Eigen::Matrix3d(file.numbers("R_rect_00", {9}).data()).transpose();
  const Pose rig_from_imu = orthonormalized(rig_from_camera) *
                            read_rotation_and_translation(CalibrationEntries(*camera_from_lidar)) *
                            read_rotation_and_translation(CalibrationEntries(*lidar_from_imu));
  for (CameraCalibration& camera : calibration.cameras)
    camera.camera_from_imu = *camera.camera_from_rig * rig_from_imu;
}

std::optional<fs::path> usual_file(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    files.push_back(entry.path());
  }
  for (const char* pattern : kUsualNames) {
    std::vector<fs::path> found;
    std::ranges::copy_if(files, std::back_inserter(found), [&](const fs::path& file) {
      return ::fnmatch(pattern, file.filename().c_str(), FNM_CASEFOLD | FNM_PERIOD) == 0;
    });
    std::ranges::sort(found);
    if (found.size() > 1) {
      throw InputError("{} and {} are both calibrations; choose one with --calib", found[0].string(),
                       found[1].string());
    }
    if (!found.empty()) return found[0];
  }
  return std::nullopt;
}

}  // namespace

Calibration read_calibration(const fs::path& path, std::size_t first_camera) {
  Calibration calibration = read_one(path);
  std::vector<CameraCalibration>& cameras = calibration.cameras;
  if (calibration.dialect == "EuRoC") {
    add_euroc_sensors(path, calibration);
  } else if (calibration.dialect == "KITTI") {
    add_kitti_imu(path, calibration);
  } else if (cameras.size() == 1) {
    if (const auto right = partner_file(path, "left", "right"))
      cameras.push_back(read_one(*right).cameras[0]);
    if (const fs::path depth = path.parent_path() / "depth.yaml"; fs::exists(depth)) {
      const Calibration other = read_one(depth);
      calibration.depth = CameraCalibration{other.cameras[0].camera};
      if (calibration.depth_scale == 0) calibration.depth_scale = other.depth_scale;
    }
  }
  const auto depth = std::find_if(cameras.begin() + 1, cameras.end(), [](const CameraCalibration& camera) {
    return contains(camera.topic, "depth");
  });
  if (depth != cameras.end()) {
    calibration.depth = *depth;
    cameras.erase(depth);
  }
  if (first_camera < cameras.size())
    cameras.erase(cameras.begin(), cameras.begin() + std::ptrdiff_t(first_camera));
  return calibration;
}

Calibration find_calibration(const fs::path& input, const std::string& given,
                             const std::vector<fs::path>& folders, std::size_t first_camera, bool needed) {
  if (!given.empty()) return read_calibration(given, first_camera);
  for (const fs::path& folder : folders) {
    if (const auto file = usual_file(folder)) return read_calibration(*file, first_camera);
  }
  if (!needed) return {.source = input.string(), .cameras = {{Camera{.focal = Eigen::Vector2d::Zero()}}}};
  throw InputError(
      "{}: no calibration found; give --calib FILE, or put camera.yaml or calib.txt beside the images. The "
      "file may be from ROS, Kalibr, EuRoC, KITTI, OpenCV or ORB-SLAM, or hold just the four numbers "
      "'fx fy cx cy' in pixels",
      input.string());
}

}  // namespace cairn
