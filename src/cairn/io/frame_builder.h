#pragma once

#include <memory>
#include <optional>

#include "cairn/core/frame.h"
#include "cairn/core/options.h"
#include "cairn/io/calibration.h"
#include "cairn/io/notes.h"
#include "cairn/io/raw_image.h"

namespace cairn {

class StereoRectifier;
class DepthRegistration;

/// The mode that `Options::mode` asks for: if it is `auto`, RGB-D, stereo or mono, whichever comes first.
CameraMode choose_camera_mode(const Options& options, bool has_depth, bool has_right);

/// If not, a camera of no focal length stands for a typical road camera.
inline bool needs_calibration(const Options& options) { return options.mode != "deepvo"; }

/// If not, images may be decoded as grey.
inline bool needs_colour(const Options& options, CameraMode mode) {
  return (options.dense && mode != CameraMode::kMono) || !options.detector.empty();
}

/// Turns the images of any source into frames: grey, rectified, and with depth in metres and registered.
class FrameBuilder {
 public:
  /// `first` is an image of the left or colour camera, and `second` the right or depth image that goes with
  /// it (empty for mono). They are checked against the calibration.
  FrameBuilder(CameraMode mode, Calibration calibration, const RawImage& first, const RawImage& second,
               const Options& options, Notes& notes);

  [[nodiscard]] const Rig& rig() const { return rig_; }

  /// For the real left or colour camera, if the calibration gives it.
  [[nodiscard]] const std::optional<Pose>& camera_from_imu() const { return camera_from_imu_; }

  [[nodiscard]] bool keeps_colour() const { return colour_; }

  /// `second` may be empty. The frame's number and stamps are left to the caller. Thread-safe.
  [[nodiscard]] Frame build(RawImage first, RawImage second) const;

 private:
  void set_up_stereo(Calibration& calibration, const RawImage& first, const RawImage& second, Notes& notes);
  void set_up_depth(Calibration& calibration, const RawImage& depth, double given_scale, Notes& notes);

  Rig rig_;
  Camera first_;
  Camera second_;
  std::optional<Pose> camera_from_imu_;
  GreyImage mask_;
  bool colour_ = false;
  double depth_scale_ = 0;
  std::shared_ptr<const StereoRectifier> rectifier_;
  std::shared_ptr<const DepthRegistration> registration_;
};

}  // namespace cairn
