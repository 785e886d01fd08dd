#pragma once

#include <string>

namespace cairn {

/// What a user can set. A length of 0 is derived from the data.
struct Options {
  std::string mode = "auto";
  std::string frames = ":";
  int threads = 0;
  double elevation_offset = 0;  ///< Degrees.
  double voxel_size = 0;
  double min_range = 0;
  double max_range = 0;
  std::string crop_box{};
  std::string mask{};
  std::string base_frame{};
  std::string base_pose{};
  bool deskew = true;
  bool filter_moving = true;
  bool loops = true;
  bool loops_words = true;
  bool loops_objects = true;
  bool bundle_adjustment = false;
  std::string initial_pose{};
  double checkpoint_seconds = 45;
  std::string calib{};
  double depth_scale = 0;  ///< Units a metre.
  bool dense = true;
  std::string labels = "auto";  ///< Or "off", "detections", or a folder.
  std::string deblur = "off";
  std::string deepvo = "auto";  ///< Or "off", or an ONNX file.
  std::string detector{};
  std::string features = "orb";
  std::string lidar_topic{};
  std::string image_topic{};
  std::string right_topic{};
  std::string depth_topic{};
  std::string imu_topic{};
  std::string odometry_topic{};
  std::string imu_pose{};
  std::string odometry_pose{};
};

}  // namespace cairn
