#include "cairn/vision/view.h"

#include <Eigen/Cholesky>
#include <numeric>

namespace cairn {
namespace {

constexpr int kKeypointsInVga = 1000;
constexpr int kCellsInVga = 700;

// Larger images get more of both, but not in proportion.
int for_size(const Camera& camera, double in_vga) {
  return static_cast<int>(in_vga * std::clamp(camera.width * camera.height / (640.0 * 480), 0.6, 1.5));
}

}  // namespace

Grid::Grid(const Camera& camera, int count)
    : side_(std::sqrt(static_cast<float>(camera.width * camera.height) / static_cast<float>(count))),
      columns_(static_cast<int>(static_cast<float>(camera.width) / side_) + 1),
      rows_(static_cast<int>(static_cast<float>(camera.height) / side_) + 1) {}

View::View(Frame source, const Rig& source_rig, const Extractor& extractor)
    : rig(source_rig),
      frame(std::move(source)),
      pyramid(make_pyramid(frame.grey)),
      match_distance(extractor.match_distance()),
      grid(rig.camera, for_size(rig.camera, kCellsInVga)),
      starts_(grid.size() + 1) {
  if (!frame.right.empty()) right.push_back(frame.right);
  const Features found = extractor.extract(frame.grey, for_size(rig.camera, kKeypointsInVga));
  std::vector<std::pair<int, std::size_t>> order;
  for (std::size_t i = 0; i < found.keypoints.size(); ++i)
    order.emplace_back(grid.cell(found.keypoints[i].pixel), i);
  std::ranges::sort(order);
  for (const auto& [cell, i] : order) {
    const Keypoint& keypoint = found.keypoints[i];
    const auto measurement =
        measure(keypoint.pixel, Eigen::Matrix2f::Identity() * keypoint.scale * keypoint.scale);
    if (!measurement || masked(keypoint.pixel)) continue;
    features.keypoints.push_back(keypoint);
    features.descriptors.push_back(found.descriptors[i]);
    measurements.push_back(*measurement);
    ++starts_[cell + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  // Beyond the image, a distortion polynomial may fold back into it.
  for (int step = 1; step <= 16; ++step) {
    for (const Eigen::Vector2d& corner :
         {Eigen::Vector2d(0, 0), Eigen::Vector2d(rig.camera.width, 0), Eigen::Vector2d(0, rig.camera.height),
          Eigen::Vector2d(rig.camera.width, rig.camera.height)}) {
      const Eigen::Vector2d ray =
          rig.camera.ray(rig.camera.centre + (corner - rig.camera.centre) * step / 16);
      if (ray.allFinite()) longest_ray_ = std::max(longest_ray_, ray.norm());
    }
  }
}

std::optional<Eigen::Vector2f> View::project(const Eigen::Vector3d& point) const {
  if (!(point.z() > 0 && point.head<2>().squaredNorm() < std::pow(longest_ray_ * point.z(), 2)))
    return std::nullopt;
  const Eigen::Vector2d pixel = rig.camera.pixel(point.hnormalized());
  if (pixel.minCoeff() < 0 || pixel.x() > rig.camera.width - 1 || pixel.y() > rig.camera.height - 1)
    return std::nullopt;
  return masked(pixel.cast<float>()) ? std::nullopt : std::optional<Eigen::Vector2f>(pixel.cast<float>());
}

[[gnu::flatten]] std::optional<Measurement> View::measure(const Eigen::Vector2f& pixel,
                                                          const Eigen::Matrix2f& covariance) const {
  const Eigen::Vector2d ray = rig.camera.ray(pixel.cast<double>());
  if (!ray.allFinite()) return std::nullopt;
  const Eigen::Matrix2f root = covariance.llt().matrixL();
  return Measurement{ray.cast<float>(), root.inverse() * rig.camera.pixels_per_ray(ray).cast<float>(),
                     row(pixel)};
}

}  // namespace cairn
