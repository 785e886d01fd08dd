#pragma once

// Parsers of ROS messages, in either encoding. Results view the message's bytes, and errors give only the
// cause.

#include <string>
#include <vector>

#include "cairn/bag/bag.h"
#include "cairn/core/motion_samples.h"
#include "cairn/io/calibration.h"
#include "cairn/io/cloud.h"

namespace cairn::bag {

struct Header {
  Stamp stamp{};
  std::string frame;  ///< Without a leading slash.
};

/// The bytes that hold the stamp of a message that starts with a header.
constexpr std::size_t kStampBytes = 12;

Stamp read_stamp(Wire& wire);
Header read_header(Wire& wire);

/// The rest take a message from just after its header.
Cloud read_cloud(Wire& wire, Type type);
ImuSample read_imu(Wire& wire);

struct OdometryMessage {
  std::string base_frame;
  Pose odom_from_base = Pose::Identity();
};
OdometryMessage read_odometry(Wire& wire);

/// An Image, or a CompressedImage, which has no size and its `format` as the encoding.
struct ImageMessage {
  bool compressed = false;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t step = 0;
  bool big_endian = false;
  std::string_view encoding;
  std::string_view data;
};
ImageMessage read_image(Wire& wire, Type type);

/// For images of the given size: if that is not the calibrated one, its binning and region of interest apply.
CameraInfo read_camera_info(Wire& wire, int image_width, int image_height);

struct Transform {
  std::string parent;
  std::string child;
  Pose parent_from_child = Pose::Identity();
  Stamp stamp{};
};

/// A whole TFMessage, less any transform that is not a pose.
std::vector<Transform> read_transforms(Wire& wire);

}  // namespace cairn::bag
