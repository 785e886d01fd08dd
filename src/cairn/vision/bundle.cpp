#include "cairn/vision/bundle.h"

#include <algorithm>

#include "cairn/vision/bundle_solver.h"

namespace cairn {
namespace {

constexpr int kFewestHolding = 30;
constexpr std::size_t kMostStayingViews = 12;

bool held(const LandmarkMap& map, std::span<const KeyframeId> moving, std::span<const LandmarkId> seen) {
  int outside = 0;
  for (const auto& [keyframe, shared] : map.neighbours(seen))
    outside += std::ranges::binary_search(moving, keyframe) ? 0 : shared;
  return outside >= kFewestHolding;
}

void add_point(const LandmarkMap& map, LandmarkId id, Bundle& bundle) {
  const Landmark& landmark = map.landmarks[id];
  const std::size_t first = bundle.terms.size();
  // An even sample of the keyframes that stay is enough, however often the place was seen.
  const std::size_t stride = 1 + landmark.seen.size() / kMostStayingViews;
  std::size_t staying = 0;
  for (const Landmark::Seen& seen : landmark.seen) {
    const int slot = bundle.slot_of(seen.keyframe);
    if (slot >= 0 || (!landmark.fixed && staying++ % stride == 0))
      bundle.terms.push_back({seen.keyframe, slot, &seen.measurement});
  }
  std::ranges::sort(std::span(bundle.terms).subspan(first), {}, &Bundle::Term::keyframe);
  const Vantage& host = map.keyframes[landmark.seen.front().keyframe];
  const Eigen::Vector3d origin = host.exposure.centre();
  const Eigen::Vector3d offset = landmark.position - origin;
  bundle.points.push_back({id, origin, offset.normalized(), 1 / offset.norm(), 1 / host.depth, first,
                           bundle.terms.size(), landmark.fixed});
}

double roughness_of(const LandmarkMap& map, const Bundle& bundle) {
  std::vector<double> misfits;
  for (const Bundle::Point& point : bundle.points) {
    for (std::size_t t = point.first_term; t < point.end_term; t += 3)
      misfits.push_back(
          point.reproject(map, bundle.terms[t].keyframe, *bundle.terms[t].measurement).ray_misfit());
  }
  return roughness(std::move(misfits));
}

void drop_outliers(LandmarkMap& map, const Bundle::Point& point, double roughness) {
  Landmark& landmark = map.landmarks[point.id];
  std::vector<KeyframeId> wrong;
  for (Landmark::Seen& seen : landmark.seen) {
    if (map.keyframes[seen.keyframe].fixed) continue;
    const Reprojection error = point.reproject(map, seen.keyframe, seen.measurement);
    if (error.ray_misfit() > 2 * kOutlier * roughness) wrong.push_back(seen.keyframe);
    if (error.depth_misfit() > 4 * kOutlier) seen.measurement.depth_weight = 0;
  }
  for (const KeyframeId keyframe : wrong) map.forget(point.id, keyframe);
  const bool placed = landmark.seen.size() > 1 ||
                      (landmark.seen.size() == 1 && landmark.seen[0].measurement.depth_weight > 0);
  if (!placed && !landmark.fixed) map.remove(point.id);
}

}  // namespace

void adjust_bundle(LandmarkMap& map, std::vector<KeyframeId> moving, int most_steps) {
  std::ranges::sort(moving);
  std::erase_if(moving, [&](KeyframeId id) { return map.keyframes[id].fixed; });
  if (moving.empty()) return;
  const std::vector<LandmarkId> seen = map.seen_from(moving);
  Bundle bundle{{moving.begin() + (held(map, moving, seen) ? 0 : 1), moving.end()}};
  for (const LandmarkId id : seen) add_point(map, id, bundle);
  bundle.roughness = roughness_of(map, bundle);

  solve_bundle(map, bundle, most_steps);

  for (const Bundle::Point& point : bundle.points) {
    if (!point.fixed) {
      map.landmarks[point.id].position = point.origin + point.direction / point.nearness;
      map.landmarks[point.id].range_error = static_cast<float>(point.nearness_error / point.nearness);
    }
    drop_outliers(map, point, bundle.roughness);
  }
  for (const KeyframeId id : moving) {
    map.update_depth(id);
    map.set_velocity(id, map.keyframes[id].velocity);
  }
}

}  // namespace cairn
