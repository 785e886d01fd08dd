#include "cairn/slam/camera_places.h"

#include "cairn/core/median.h"

namespace cairn {
namespace {

constexpr std::size_t kTriedWhenLost = 3;
constexpr double kLeastScore = 0.4;  // As a share of the best neighbour's.
constexpr double kNearby = 0.5;      // See Vantage::distance_to.

// The keyframes that tracking reaches by itself: those that share landmarks with the local map.
std::vector<bool> within_reach(const LandmarkMap& map, std::span<const LandmarkId> local) {
  std::vector<bool> reached(map.keyframes.size());
  for (const auto& [keyframe, shared] : map.neighbours(local)) reached[keyframe] = true;
  reached.back() = true;
  return reached;
}

// The newest keyframe's unit of length in that of the landmarks of `fix`, from the points that both have.
std::optional<double> relative_scale(const LandmarkMap& map, const Fix& fix, const View& view) {
  if (view.rig.mode != CameraMode::kMono) return 1;
  constexpr float kMostUsefulError = 0.15F;
  const Vantage& keyframe = map.keyframes.back();
  const auto near = static_cast<float>(view.grid.side() / 2 / view.rig.camera.focal.x());
  std::vector<double> ratios;
  for (const LandmarkId id : keyframe.landmarks) {
    if (map.landmarks[id].range_error > kMostUsefulError) continue;
    const Eigen::Vector3d own = keyframe.exposure.camera_from_world * map.landmarks[id].position;
    for (const Sighting& sighting : fix.sightings) {
      const Landmark& old = map.landmarks[sighting.landmark];
      if (old.range_error < kMostUsefulError &&
          (sighting.measurement.ray - own.hnormalized().cast<float>()).norm() < near)
        ratios.push_back((fix.exposure.camera_from_world * old.position).z() / own.z());
    }
  }
  if (ratios.size() < 20) return std::nullopt;
  return median(std::move(ratios));
}

bool try_loop(CameraAtlas& atlas, const View& view, KeyframeId old, std::span<const LandmarkId> local,
              bool by_words) {
  const LandmarkMap& map = atlas.sparse();
  std::vector<LandmarkId> landmarks = local_landmarks(map, map.keyframes[old].landmarks);
  std::erase_if(landmarks, [&](LandmarkId id) { return std::ranges::binary_search(local, id); });
  const Fix fix = by_words ? track_at(map, old, landmarks, view)
                           : track_from(map, landmarks, view, map.keyframes.back().exposure, 5 * kDegree);
  if (!fix.recognises()) return false;
  const std::optional<double> scale = relative_scale(map, fix, view);
  return scale && atlas.close_loop(old, fix, *scale, by_words ? "words" : "proximity");
}

// The keyframes that `eligible` allows, with their distances from a pose, nearest first.
template <typename Eligible>
std::vector<std::pair<double, KeyframeId>> nearest(const LandmarkMap& map, const Pose& camera_from_world,
                                                   const Eligible& eligible) {
  std::vector<std::pair<double, KeyframeId>> found;
  for (KeyframeId id = 0; id < map.keyframes.size(); ++id) {
    if (eligible(id)) found.emplace_back(map.keyframes[id].distance_to(camera_from_world), id);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::optional<Fix> relocalise(const CameraAtlas& atlas, const View& view, const std::optional<Pose>& hint) {
  const LandmarkMap& map = atlas.sparse();
  std::vector<KeyframeId> candidates;
  if (hint) {
    for (const auto& [distance, id] :
         nearest(map, hint->inverse(), [&](KeyframeId k) { return atlas.piece(k) == 0; }))
      candidates.push_back(id);
  } else {
    for (const WordScore& score : atlas.words().query(view.features.descriptors))
      candidates.push_back(score.keyframe);
  }
  candidates.resize(std::min(candidates.size(), kTriedWhenLost));
  for (const KeyframeId id : candidates) {
    Fix fix = track_at(map, id, local_landmarks(map, map.keyframes[id].landmarks), view);
    if (fix.recognises()) return fix;
  }
  return std::nullopt;
}

bool find_loop(CameraAtlas& atlas, const View& view, bool own_piece) {
  const LandmarkMap& map = atlas.sparse();
  const std::vector<LandmarkId> local = local_landmarks(map, map.keyframes.back().landmarks);
  const std::vector<bool> reached = within_reach(map, local);
  const auto own = [&](KeyframeId id) { return atlas.piece(id) == atlas.piece(map.newest()); };

  if (own_piece) {
    const auto near = nearest(map, map.keyframes.back().exposure.camera_from_world,
                              [&](KeyframeId id) { return own(id) && !reached[id]; });
    if (!near.empty() && near[0].first < kNearby && try_loop(atlas, view, near[0].second, local, false))
      return true;
  }
  double best_neighbour = 0;
  for (const auto& [id, score] : atlas.words().query(view.features.descriptors)) {
    if (id == map.newest()) continue;
    if (reached[id]) best_neighbour = std::max<double>(best_neighbour, score);
    if (reached[id] || (own(id) && !own_piece)) continue;
    return score > kLeastScore * best_neighbour && try_loop(atlas, view, id, local, true);
  }
  return false;
}

}  // namespace cairn
