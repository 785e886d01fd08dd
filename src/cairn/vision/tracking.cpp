#include "cairn/vision/tracking.h"

namespace cairn {
namespace {

constexpr std::size_t kLocalKeyframes = 14;
constexpr std::size_t kFewestMatches = 8;
constexpr double kLeastFarShare = 0.2;

}  // namespace

std::vector<LandmarkId> Fix::landmarks() const {
  std::vector<LandmarkId> ids;
  for (const Sighting& sighting : sightings) ids.push_back(sighting.landmark);
  return ids;
}

bool Fix::holds() const {
  return sightings.size() >= 20 && (confirmed >= 12 || (confirmed >= 4 && share() > 0.3));
}

bool Fix::holds_from_afar() const { return holds() && share() > kLeastFarShare; }

bool Fix::firm() const { return sightings.size() >= 50 && confirmed >= 25 && share() > 0.25; }

bool Fix::recognises() const { return confirmed >= 40 && share() > kLeastFarShare; }

std::vector<LandmarkId> local_landmarks(const LandmarkMap& map, std::span<const LandmarkId> seen) {
  const std::vector<LandmarkMap::Neighbour> neighbours = map.neighbours(seen);
  // Those that share less reach further, so beyond the first few they are taken at growing intervals.
  std::vector<KeyframeId> chosen;
  for (std::size_t i = 0; i < neighbours.size() && chosen.size() < kLocalKeyframes; i += 1 + i / 5)
    chosen.push_back(neighbours[i].keyframe);
  if (!neighbours.empty())
    chosen.push_back(std::ranges::max(neighbours, {}, &LandmarkMap::Neighbour::keyframe).keyframe);
  return map.seen_from(chosen);
}

Fix refine(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
           const Exposure& start, const std::optional<CameraPrior>& prior) {
  Search search = align_landmarks(map, predict(map, landmarks, view, start), view, start);
  if (search.sightings.size() < kFewestMatches && !prior) return {start};
  PoseFit fit = fit_pose(map, search.sightings, start, 5, prior);
  const auto confirmed =
      std::ranges::count_if(fit.inliers, [](const Sighting& s) { return s.keypoint >= 0; });
  return {fit.exposure,
          std::move(fit.inliers),
          std::move(search.tried),
          fit.information,
          static_cast<int>(confirmed),
          fit.ray_error,
          prior};
}

Fix track_from(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
               const Exposure& guess, double radius) {
  const double pixels = radius * view.rig.camera.focal.x();
  const std::vector<Sighting> matches =
      match_near(map, predict(map, landmarks, view, guess), view, static_cast<float>(pixels));
  const PoseFit fit = fit_pose(map, matches, guess, pixels / 4);
  return refine(map, landmarks, view, fit.inliers.size() < kFewestMatches ? guess : fit.exposure);
}

Fix track_at(const LandmarkMap& map, KeyframeId keyframe, std::span<const LandmarkId> landmarks,
             const View& view) {
  const std::vector<LandmarkId>& seen = map.keyframes[keyframe].landmarks;
  const std::optional<PoseFit> fit = find_pose(map, match_anywhere(map, seen, view));
  return fit ? track_from(map, landmarks, view, fit->exposure, kDegree) : Fix{};
}

}  // namespace cairn
