#include "cairn/slam/camera_height.h"

#include "cairn/core/median.h"

namespace cairn {
namespace {

// The lane ahead, in metres.
constexpr double kHalfWidth = 2;
constexpr double kFarthest = 16;

constexpr float kMostRoadRangeError = 0.1F;
constexpr std::size_t kFewestRoadPoints = 8;
constexpr std::size_t kFewestHeights = 3;

std::optional<double> height_at(const LandmarkMap& map, const Yardstick& yardstick) {
  const Vantage& keyframe = map.keyframes[yardstick.keyframe];
  // The road runs along the motion, however the camera is tilted.
  const Eigen::Vector3d ahead = keyframe.velocity.head<3>().normalized();
  const Eigen::Vector3d down = (Eigen::Vector3d::UnitY() - ahead.y() * ahead).normalized();
  std::vector<double> drops;
  for (const LandmarkId id : keyframe.landmarks) {
    const Landmark& landmark = map.landmarks[id];
    const Eigen::Vector3d point =
        yardstick.metres / yardstick.units * (keyframe.exposure.camera_from_world * landmark.position);
    if (landmark.range_error < kMostRoadRangeError && std::abs(point.x()) < kHalfWidth &&
        point.z() < kFarthest && point.dot(down) > 0)
      drops.push_back(point.dot(down));
  }
  if (drops.size() < kFewestRoadPoints) return std::nullopt;
  // Whatever is not the road stands above it.
  std::ranges::sort(drops);
  return drops[drops.size() * 3 / 4];
}

}  // namespace

std::optional<double> camera_height(const LandmarkMap& map, std::span<const Yardstick> yardsticks) {
  std::vector<double> heights;
  for (const Yardstick& yardstick : yardsticks) {
    if (const std::optional<double> height = height_at(map, yardstick)) heights.push_back(*height);
  }
  if (heights.size() < kFewestHeights) return std::nullopt;
  return median(std::move(heights));
}

}  // namespace cairn
