#include "cairn/dense/depth_grid.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "cairn/dense/stereo_depth.h"

namespace cairn {
namespace {

constexpr double kCellsPerRadian = 130;
constexpr double kFewestCells = 2500;
constexpr double kMostCells = 40000;
constexpr float kDepthCameraNoise = 0.0015F;  // That of structured light, the noisiest common kind.
constexpr float kSameSurface = 1.06F;         // Ratio of depths within a cell.

// The mean depth of a cell's nearest surface, or 0 unless that covers half of it.
float cell_depth(const DepthImage& depth, int left, int top, int side) {
  float nearest = std::numeric_limits<float>::max() / 2;
  for (int y = top; y < top + side; ++y) {
    for (const float z : std::span(depth.row(y) + left, side)) nearest = z > 0 && z < nearest ? z : nearest;
  }
  float sum = 0;
  int count = 0;
  for (int y = top; y < top + side; ++y) {
    for (const float z : std::span(depth.row(y) + left, side)) {
      const bool on = z >= nearest && z <= kSameSurface * nearest;
      sum += on ? z : 0;
      count += static_cast<int>(on);
    }
  }
  return 2 * count >= side * side ? sum / static_cast<float>(count) : 0;
}

}  // namespace

DepthGrid::DepthGrid(const Rig& rig) : rig_(rig) {
  const Camera& lens = rig.camera;
  const bool stereo = rig.mode == CameraMode::kStereo;
  const int reduction = stereo ? stereo_reduction(lens) : 1;
  const double pixels = static_cast<double>(lens.width) * lens.height;
  const double pixels_a_side = std::clamp(lens.focal.mean() / kCellsPerRadian, std::sqrt(pixels / kMostCells),
                                          std::sqrt(pixels / kFewestCells));
  side_ = std::max(static_cast<int>(std::lround(pixels_a_side / reduction)), 1);
  const int step = side_ * reduction;
  per_pixel_ = 1 / static_cast<float>(step);
  noise_ = stereo ? stereo_noise(rig) : kDepthCameraNoise;

  rays_ = {lens.width / step, lens.height / step};
  for (int y = 0; y < rays_.height; ++y) {
    for (int x = 0; x < rays_.width; ++x) {
      const Eigen::Vector2f ray = lens.ray((Eigen::Array2d(x, y) + 0.5) * step - 0.5).cast<float>();
      rays_.row(y)[x] = ray;
      if (ray.allFinite()) field_of_view_.extend(1.02F * ray);
    }
  }
}

PointImage DepthGrid::measure(const Frame& frame) const {
  const DepthImage matched = rig_.mode == CameraMode::kStereo ? stereo_depth(rig_, frame) : DepthImage();
  const DepthImage& depth = rig_.mode == CameraMode::kStereo ? matched : frame.depth;
  PointImage points(rays_.width, rays_.height);
  std::ranges::fill(points.pixels, Eigen::Vector3f::Zero());
  if (depth.width / side_ != points.width || depth.height / side_ != points.height) return points;
  for (int y = 0; y < points.height; ++y) {
    for (int x = 0; x < points.width; ++x) {
      const Eigen::Vector2f& ray = rays_.row(y)[x];
      if (std::isfinite(ray.x()))
        points.row(y)[x] = cell_depth(depth, x * side_, y * side_, side_) * ray.homogeneous();
    }
  }
  return points;
}

std::optional<Eigen::Vector2f> DepthGrid::pixel(const Eigen::Vector3f& point) const {
  if (point.z() <= 0 || !field_of_view_.contains(point.hnormalized())) return {};
  Eigen::Vector2f at = camera().pixel(point.hnormalized().cast<double>()).cast<float>();
  const Eigen::Array2f size = Eigen::Array2i(camera().width, camera().height).cast<float>();
  if (!(at.array() >= -0.5F && at.array() <= size - 0.5F).all()) return {};
  return at;
}

}  // namespace cairn
