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

std::vector<LandmarkId> landmarks_around(const LandmarkMap& map, KeyframeId keyframe) {
  return local_landmarks(map, map.keyframes[keyframe].landmarks);
}

// A loaded map's landmarks have no patches, so only those that a keypoint falls on are found: about half.
bool recognises(const LandmarkMap& map, KeyframeId keyframe, const Fix& fix) {
  return map.keyframes[keyframe].fixed ? fix.confirmed >= 40 && fix.share() > 0.1 : fix.recognises();
}

}  // namespace

CameraPlaces::CameraPlaces(const CameraAtlas& atlas, const Options& options)
    : loops_(options.loops),
      by_words_(options.loops_words),
      by_objects_(options.loops_objects),
      words_(shipped_vocabulary(atlas.dense().sparse.features)) {
  const LandmarkMap& map = atlas.sparse();
  for (KeyframeId id = 0; id < atlas.loaded(); ++id) {
    if (by_words_) words_.add(id, map.descriptors(map.keyframes[id].landmarks));
    layouts_.add(layout_of(atlas, atlas.dense().keyframes[id].objects));
  }
}

Layout CameraPlaces::layout_of(const CameraAtlas& atlas, std::span<const Detection> detections) const {
  return still_layout(detections.first(by_objects_ ? detections.size() : 0),
                      atlas.dense().sparse.object_classes);
}

std::optional<Fix> CameraPlaces::relocalise(const CameraAtlas& atlas, const View& view,
                                            const std::optional<Pose>& hint) const {
  const LandmarkMap& map = atlas.sparse();
  std::vector<KeyframeId> candidates;
  if (hint) {
    for (const auto& [distance, id] :
         nearest(map, hint->inverse(), [&](KeyframeId k) { return atlas.piece(k) == 0; }))
      candidates.push_back(id);
  } else if (by_words_) {
    for (const WordScore& score : words_.query(view.features.descriptors))
      candidates.push_back(score.keyframe);
  }
  candidates.resize(std::min(candidates.size(), kTriedWhenLost));
  for (const KeyframeId id : candidates) {
    Fix fix = track_at(map, id, landmarks_around(map, id), view);
    if (recognises(map, id, fix)) return fix;
  }
  return std::nullopt;
}

std::optional<Fix> CameraPlaces::relocalise_by_objects(CameraSession& session, const View& view,
                                                       std::span<const Detection> detections) const {
  const LandmarkMap& map = session.atlas.sparse();
  std::vector<LayoutCandidate> candidates =
      layouts_.query(layout_of(session.atlas, detections), [](KeyframeId) { return true; });
  candidates.resize(std::min(candidates.size(), kTriedWhenLost));
  for (const LayoutCandidate& candidate : candidates) {
    std::optional<Fix> fix =
        track_by_objects(map, candidate, landmarks_around(map, candidate.keyframe), view);
    if (!fix) continue;
    log_object_match(session, candidate, view, false);
    return fix;
  }
  return std::nullopt;
}

bool CameraPlaces::add_keyframe(CameraSession& session, const View& view) {
  const WordIndex::Bag bag = by_words_ ? words_.bag(view.features.descriptors) : WordIndex::Bag();
  Layout layout = layout_of(session.atlas, session.atlas.dense().keyframes.back().objects);
  const bool closed = find_loop(session, view, bag, layout);
  words_.add_bag(session.atlas.sparse().newest(), bag);
  layouts_.add(std::move(layout));
  return closed;
}

// Each source has one try.
bool CameraPlaces::find_loop(CameraSession& session, const View& view, const WordIndex::Bag& bag,
                             const Layout& layout) const {
  CameraAtlas& atlas = session.atlas;
  const LandmarkMap& map = atlas.sparse();
  const std::vector<LandmarkId> local = landmarks_around(map, map.newest());
  const std::vector<bool> reached = within_reach(map, local);
  const auto own = [&](KeyframeId id) { return atlas.piece(id) == atlas.piece(map.newest()); };
  const auto eligible = [&](KeyframeId id) { return !reached[id] && (loops_ || !own(id)); };
  const auto old_landmarks = [&](KeyframeId old) {
    std::vector<LandmarkId> landmarks = landmarks_around(map, old);
    std::erase_if(landmarks, [&](LandmarkId id) { return std::ranges::binary_search(local, id); });
    return landmarks;
  };
  const auto close = [&](KeyframeId old, const Fix& fix, const char* detector) {
    const std::optional<double> scale = relative_scale(map, fix, view);
    return scale && atlas.close_loop(old, fix, *scale, detector);
  };

  const Exposure exposure = map.keyframes.back().exposure;
  const auto near =
      nearest(map, exposure.camera_from_world, [&](KeyframeId id) { return own(id) && eligible(id); });
  if (!near.empty() && near[0].first < kNearby) {
    const KeyframeId old = near[0].second;
    const Fix fix = track_from(map, old_landmarks(old), view, exposure, 5 * kDegree);
    if (recognises(map, old, fix) && close(old, fix, "proximity")) return true;
  }

  double best_neighbour = 0;
  for (const auto& [old, score] : words_.query_bag(bag)) {
    if (reached[old]) best_neighbour = std::max<double>(best_neighbour, score);
    if (!eligible(old)) continue;
    if (score <= kLeastScore * best_neighbour) break;
    const Fix fix = track_at(map, old, old_landmarks(old), view);
    if (recognises(map, old, fix) && close(old, fix, "words")) return true;
    break;
  }

  const std::vector<LayoutCandidate> alike = layouts_.query(layout, eligible);
  if (alike.empty()) return false;
  const LayoutCandidate& best = alike.front();
  const std::optional<Fix> fix = track_by_objects(map, best, old_landmarks(best.keyframe), view);
  if (!fix || !close(best.keyframe, *fix, "objects")) return false;
  log_object_match(session, best, view, true);
  return true;
}

}  // namespace cairn
