#include "cairn/sim/camera_scenario.h"

#include "cairn/core/error.h"

namespace cairn::sim {

Camera pinhole(int width, int height) {
  return {.width = width,
          .height = height,
          .focal = Eigen::Vector2d::Constant(0.75 * width),
          .centre = {(width - 1.0) / 2, (height - 1.0) / 2}};
}

Pose facing_forward() { return Pose(Eigen::Matrix3d{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}); }

void CameraScenario::check() const {
  constexpr int kLongestSide = 4096;
  if (std::min(camera.width, camera.height) < 1 || std::max(camera.width, camera.height) > kLongestSide) {
    throw InputError("cannot simulate images of {} by {} pixels; choose sides of 1 to {}", camera.width,
                     camera.height, kLongestSide);
  }
  if (!(camera.focal.minCoeff() > 0 && camera.focal.allFinite() && camera.centre.allFinite())) {
    throw InputError("a simulated camera needs a positive focal length and a finite centre");
  }
  if (mode == CameraMode::kStereo && (camera.distorted() || !(baseline_m > 0 && baseline_m <= 10))) {
    throw InputError(
        "a simulated stereo pair is rectified; give it no distortion, and a baseline above 0 and up to 10 m");
  }
  if (!(rate_hz >= 1 && rate_hz <= 1000)) {
    throw InputError("cannot simulate a camera at {} Hz; choose 1 to 1000 Hz", rate_hz);
  }
  if (!(exposure_s >= 0 && readout_s >= 0 && std::max(exposure_s, readout_s) <= 1 / rate_hz)) {
    throw InputError(
        "cannot simulate an exposure of {} s with a readout of {} s; choose each from 0 to the {:.3g} s "
        "between frames",
        exposure_s, readout_s, 1 / rate_hz);
  }
  if (sub_frames < 1 || sub_frames > 99 || sub_frames % 2 == 0) {
    throw InputError("cannot average {} sub-frames; choose an odd number up to 99", sub_frames);
  }
  if (!(noise >= 0 && noise <= 255 && depth_noise_m >= 0 && 0 < min_depth_m && min_depth_m < max_depth_m &&
        max_depth_m <= 1000)) {
    throw InputError(
        "a simulated camera needs noise of 0 to 255 levels, depth noise ≥ 0, and 0 < least depth < greatest "
        "depth ≤ 1000 m");
  }
  if (!(bare_at_m >= 0 && bare_radius_m >= 0)) {
    throw InputError("a bare stretch needs a place and a radius of 0 m or more");
  }
}

CameraScenario short_loop(CameraMode mode) {
  return {.scene = mode == CameraMode::kStereo ? "square" : "gallery", .mode = mode};
}

CameraScenario demo_loop(CameraMode mode) {
  const bool stereo = mode == CameraMode::kStereo;
  CameraScenario scenario = short_loop(mode);
  scenario.camera = stereo ? pinhole(512, 288) : pinhole(512, 384);
  scenario.length_m = stereo ? 150 : 32;
  scenario.rate_hz = stereo ? 12 : 15;
  return scenario;
}

}  // namespace cairn::sim
