#include "cairn/slam/movable_landmarks.h"

#include "cairn/objects/boxes.h"
#include "cairn/objects/layout.h"
#include "cairn/slam/object_watch.h"

namespace cairn {
namespace {

constexpr float kBoxMargin = 0.02F;  // Of the image: a corner on an outline moves with it.
constexpr double kHeldPose = 1e12;   // Information that no sighting can shift.
constexpr std::uint32_t kFewestMisses = 2;
constexpr std::uint32_t kFindsPerMiss = 4;

}  // namespace

void mark_movable(LandmarkMap& map, const View& view, std::span<const Detection> detections,
                  std::span<const std::string> classes) {
  const Camera& camera = view.rig.camera;
  for (const auto& [label, score, box] : detections) {
    if (!can_move(classes[label])) continue;
    const Box wider{box.left - kBoxMargin, box.top - kBoxMargin, box.right + kBoxMargin,
                    box.bottom + kBoxMargin};
    for (const LandmarkId id : map.keyframes.back().landmarks) {
      Landmark& landmark = map.landmarks[id];
      const auto seen = std::ranges::find(landmark.seen, map.newest(), &Landmark::Seen::keyframe);
      const Eigen::Vector2f at =
          fractions_of(camera, camera.pixel(seen->measurement.ray.cast<double>()).cast<float>());
      landmark.movable |= !landmark.fixed && contains(wider, at.x(), at.y());
    }
  }
}

void judge_movable(LandmarkMap& map, const View& view, Fix& fix) {
  std::vector<LandmarkId> tried = fix.tried;
  std::ranges::sort(tried);
  std::vector<LandmarkId> movable = local_landmarks(map, fix.landmarks());
  std::erase_if(movable, [&](LandmarkId id) {
    return !map.landmarks[id].movable || std::ranges::binary_search(tried, id);
  });
  if (movable.empty()) return;
  Search search = align_landmarks(map, predict(map, movable, view, fix.exposure), view, fix.exposure);

  // The still scene's sightings take part, as they show how large an error is usual in this image.
  search.sightings.insert(search.sightings.end(), fix.sightings.begin(), fix.sightings.end());
  const CameraPrior held{fix.exposure.camera_from_world, kHeldPose * Matrix6d::Identity()};
  const PoseFit fit = fit_pose(map, search.sightings, fix.exposure, 1, held);
  for (const LandmarkId id : search.tried) {
    const auto agreeing = std::ranges::find(fit.inliers, id, &Sighting::landmark);
    if (agreeing != fit.inliers.end()) {
      fix.sightings.push_back(*agreeing);
      fix.tried.push_back(id);
      continue;
    }
    Landmark& landmark = map.landmarks[id];
    const std::uint32_t misses = ++landmark.expected - landmark.found;
    if (misses >= kFewestMisses && kFindsPerMiss * misses > landmark.found) map.remove(id);
  }
}

}  // namespace cairn
