#include "cairn/vision/third_views.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "cairn/vision/bundle.h"
#include "cairn/vision/pose_fit.h"
#include "cairn/vision/triangulation.h"

namespace cairn {
namespace {

constexpr std::size_t kThirdViews = 4;
constexpr int kJointSteps = 10;
constexpr double kFarthestStart = 100;  // Median depths.

}  // namespace

double misfit_in_all(const Pose& second_from_first, std::span<const RayPair> pairs,
                     std::span<const std::vector<RayPair>> earlier) {
  LandmarkMap map;
  map.keyframes = {{}, {.exposure = {second_from_first}}};
  std::map<int, LandmarkId> at_keypoint;
  for (const RayPair& pair : pairs) {
    const LandmarkId id = at_keypoint[pair.keypoint] = map.landmarks.size();
    const Eigen::Vector3d ray = pair.first.ray.cast<double>().homogeneous();
    map.landmarks.emplace_back().position =
        ray / std::max(inverse_depth_from(ray, second_from_first, pair.second), 1 / kFarthestStart);
    map.observe(id, 0, pair.first);
    map.observe(id, 1, pair.second);
  }

  std::size_t unexplained = 2 * pairs.size();
  const std::size_t count = std::min(kThirdViews, earlier.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t chosen = (i + 1) * earlier.size() / (count + 1);
    std::vector<Sighting> sightings;
    for (const RayPair& pair : earlier[chosen]) {
      if (const auto found = at_keypoint.find(pair.keypoint); found != at_keypoint.end())
        sightings.push_back({found->second, pair.second});
    }
    unexplained += sightings.size();
    const std::optional<PoseFit> fit = find_pose(map, sightings);
    if (!fit) continue;
    map.keyframes.push_back({fit->exposure});
    for (const Sighting& sighting : sightings)
      map.observe(sighting.landmark, map.newest(), sighting.measurement);
  }

  std::vector<KeyframeId> all(map.keyframes.size());
  std::iota(all.begin(), all.end(), 0);
  adjust_bundle(map, all, kJointSteps);

  // Cauchy's loss, up to that of an outlier, which the adjustment has dropped.
  double sum = 0;
  for (const Landmark& landmark : map.landmarks) {
    for (const auto& [keyframe, measurement] : landmark.seen) {
      const Pose& pose = map.keyframes[keyframe].exposure.camera_from_world;
      sum +=
          std::log1p(std::min(Reprojection(measurement, pose * landmark.position, 1).ray_misfit(), kOutlier));
      --unexplained;
    }
  }
  return sum + std::log1p(kOutlier) * static_cast<double>(unexplained);
}

}  // namespace cairn
