#include "cairn/vision/landmark_map.h"

#include <algorithm>
#include <bit>

#include "cairn/core/median.h"

namespace cairn {

double Vantage::distance_to(const Pose& camera_from_world) const {
  const Pose step = camera_from_world * exposure.camera_from_world.inverse();
  return step.translation().norm() / depth + 0.5 * rotation_angle(step);
}

void LandmarkMap::observe(LandmarkId id, KeyframeId keyframe, const Measurement& measurement) {
  if (std::ranges::count(landmarks[id].seen, keyframe, &Landmark::Seen::keyframe) > 0) return;
  landmarks[id].seen.push_back({keyframe, measurement});
  keyframes[keyframe].landmarks.push_back(id);
}

void LandmarkMap::forget(LandmarkId id, KeyframeId keyframe) {
  std::erase_if(landmarks[id].seen, [&](const Landmark::Seen& seen) { return seen.keyframe == keyframe; });
  std::erase(keyframes[keyframe].landmarks, id);
}

void LandmarkMap::remove(LandmarkId id) {
  for (const Landmark::Seen& seen : landmarks[id].seen) std::erase(keyframes[seen.keyframe].landmarks, id);
  landmarks[id] = {};
}

std::vector<LandmarkMap::Neighbour> LandmarkMap::neighbours(std::span<const LandmarkId> seen) const {
  std::vector<int> counts(keyframes.size());
  std::vector<Neighbour> result;
  for (const LandmarkId id : seen) {
    for (const Landmark::Seen& by : landmarks[id].seen) {
      if (counts[by.keyframe]++ == 0) result.push_back({by.keyframe, 0});
    }
  }
  for (Neighbour& neighbour : result) neighbour.shared = counts[neighbour.keyframe];
  std::ranges::sort(result, std::greater{},
                    [](const Neighbour& n) { return std::pair(n.shared, n.keyframe); });
  return result;
}

std::vector<LandmarkId> LandmarkMap::seen_from(std::span<const KeyframeId> ids) const {
  std::vector<std::uint64_t> taken(landmarks.size() / 64 + 1);
  for (const KeyframeId keyframe : ids) {
    for (const LandmarkId id : keyframes[keyframe].landmarks) taken[id / 64] |= std::uint64_t{1} << id % 64;
  }
  std::vector<LandmarkId> result;
  for (LandmarkId word = 0; word < taken.size(); ++word) {
    for (std::uint64_t bits = taken[word]; bits != 0; bits &= bits - 1)
      result.push_back(64 * word + std::countr_zero(bits));
  }
  return result;
}

std::vector<Descriptor> LandmarkMap::descriptors(std::span<const LandmarkId> ids) const {
  std::vector<Descriptor> result;
  for (const LandmarkId id : ids) result.push_back(landmarks[id].descriptor);
  return result;
}

void LandmarkMap::update_depth(KeyframeId id) {
  Vantage& keyframe = keyframes[id];
  std::vector<double> depths;
  for (const LandmarkId landmark : keyframe.landmarks)
    depths.push_back((keyframe.exposure.camera_from_world * landmarks[landmark].position).norm());
  if (!depths.empty()) keyframe.depth = median(std::move(depths));
}

void LandmarkMap::deform(std::span<const Pose> world_from_cameras, std::span<const double> stretches) {
  for (Landmark& landmark : landmarks) {
    if (landmark.seen.empty()) continue;
    const KeyframeId host = landmark.seen.front().keyframe;
    landmark.position = world_from_cameras[host] *
                        (stretches[host] * (keyframes[host].exposure.camera_from_world * landmark.position));
  }
  for (KeyframeId id = 0; id < keyframes.size(); ++id) {
    Vantage& keyframe = keyframes[id];
    keyframe.exposure.camera_from_world = world_from_cameras[id].inverse();
    keyframe.exposure.sweep.head<3>() *= stretches[id];
    keyframe.exposure.pace.head<3>() *= stretches[id];
    keyframe.velocity.head<3>() *= stretches[id];
    keyframe.depth *= stretches[id];
    keyframe.unit *= stretches[id];
  }
}

}  // namespace cairn
