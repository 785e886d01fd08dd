#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cairn/core/camera.h"
#include "cairn/core/pose.h"

namespace cairn {

struct CameraCalibration {
  Camera camera;                          ///< Its size is 0 if the file states none.
  std::optional<Pose> camera_from_rig{};  ///< The rig is any frame that all cameras of a calibration share.
  std::optional<Pose> camera_from_imu{};
  Stamp imu_time_shift{};  ///< Added to an image's stamp, it gives the IMU's time.
  std::string topic{};
};

struct Calibration {
  std::string source;                        ///< The file or topic, for messages.
  std::string dialect{};                     ///< Such as "Kalibr".
  std::vector<CameraCalibration> cameras{};  ///< The left or colour camera, then the right one.
  std::optional<CameraCalibration> depth{};  ///< Unset if depth is in the pixels of the first camera.
  double depth_scale = 0;                    ///< Units a metre; 0 if not stated.
  bool metric = true;                        ///< False if the dialect leaves the unit of length open.
};

/// ROS's `sensor_msgs/CameraInfo`. Matrices are in rows, and all zero if not given.
struct CameraInfo {
  int width = 0;
  int height = 0;
  std::string distortion_model{};
  std::vector<double> d{};
  std::array<double, 9> k{};
  std::array<double, 9> r{};
  std::array<double, 12> p{};
};

/// The camera of the raw images, or of the `rectified` ones. The rig is the rectified left camera.
CameraCalibration from_camera_info(const CameraInfo& info, bool rectified = false);

/// Refuses a matrix that is not a rotation and a translation, and removes its rounding.
Pose rigid_pose(const Eigen::Matrix4d& matrix);

/// Reads any dialect of docs/camera-inputs.md, with the files that belong to it, such as `right.yaml` beside
/// `left.yaml`. Of a file with more cameras than two, it leaves out those before `first_camera`.
Calibration read_calibration(const std::filesystem::path& path, std::size_t first_camera = 0);

/// Reads `given`, or else the first file with a usual name in one of `folders`. With neither, the refusal
/// names `input` and says how to give a calibration; unless it is not `needed`, when the result is one camera
/// of no focal length.
Calibration find_calibration(const std::filesystem::path& input, const std::string& given,
                             const std::vector<std::filesystem::path>& folders, std::size_t first_camera = 0,
                             bool needed = true);

}  // namespace cairn
