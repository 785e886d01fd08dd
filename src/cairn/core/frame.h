#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cairn/core/camera.h"
#include "cairn/core/class_id.h"
#include "cairn/core/image.h"
#include "cairn/core/time.h"

namespace cairn {

enum class CameraMode : std::uint8_t { kRgbd, kStereo, kMono };

/// The camera that frames are delivered in.
struct Rig {
  CameraMode mode = CameraMode::kMono;
  Camera camera;        ///< For stereo, that of both rectified images, without distortion.
  double baseline = 0;  ///< Metres along x to the right camera.

  /// The turn that rectification gave the left camera. Trajectories are of the real one.
  Eigen::Matrix3d rectified_from_camera = Eigen::Matrix3d::Identity();

  /// If set, tracking keeps off the pixels where it is 0.
  std::shared_ptr<const GreyImage> mask{};

  bool labelled = false;  ///< Some of its frames come with labels.
};

/// What a rig saw at one moment. Every image is empty or of the camera's size.
struct Frame {
  std::size_t frame = 0;  ///< Position in the recording, from 0.
  Stamp stamp{};
  GreyImage grey;
  GreyImage right;
  DepthImage depth;         ///< In the pixels of `grey`, distortion included.
  Stamp depth_stamp{};      ///< Depth cameras do not all expose both images at once.
  ColourImage colour;       ///< Only for a dense map or a detector, and if the camera has colour.
  Image<ClassId> labels{};  ///< In the pixels of `grey`.
};

}  // namespace cairn
