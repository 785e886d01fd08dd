#pragma once

#include <cstdint>
#include <string>

#include "cairn/core/frame.h"
#include "cairn/core/pose.h"

namespace cairn::sim {

/// Without distortion, and 67° wide.
Camera pinhole(int width, int height);

/// The `body_from_camera` of a camera that looks straight ahead.
Pose facing_forward();

/// Everything that decides a camera simulation's bytes.
struct CameraScenario {
  std::string scene = "gallery";
  std::uint64_t seed = 1;
  double length_m = 0;  ///< 0: the scene's standard route.
  bool moving_objects = true;

  CameraMode mode = CameraMode::kRgbd;
  Camera camera = pinhole(320, 240);  ///< Stereo pairs are rendered rectified, so theirs has no distortion.
  Pose body_from_camera = facing_forward();
  double baseline_m = 0.54;
  double rate_hz = 10;
  bool colour = true;  ///< Whether frames have `colour` beside `grey`.

  double noise = 2;               ///< The standard deviation of a pixel, in levels of 255.
  double depth_noise_m = 0.0015;  ///< The standard deviation at 1 m. It grows with the square of depth.
  double min_depth_m = 0.3;
  double max_depth_m = 8;

  /// A frame is stamped at the middle of its middle row's exposure.
  double exposure_s = 0;  ///< 0: no motion blur. Depth is never blurred.
  int sub_frames = 9;     ///< The odd number of renderings that an exposure averages.
  double readout_s = 0;   ///< From the top of the image to the bottom. 0: a global shutter.

  /// Nothing has texture within `bare_radius_m` of where the camera is after `bare_at_m` of its trip.
  double bare_at_m = 0;
  double bare_radius_m = 0;

  /// Throws InputError if a setting of the camera makes no sense.
  void check() const;
};

/// A closed loop in 236 frames of 320 × 240: round the gallery or, for stereo, the square.
CameraScenario short_loop(CameraMode mode);

/// The same places in more and larger frames, and with more of the second lap.
CameraScenario demo_loop(CameraMode mode);

}  // namespace cairn::sim
