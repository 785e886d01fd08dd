#include "cairn/vision/mapper.h"

#include <numeric>

#include "cairn/vision/bundle.h"
#include "cairn/vision/ranging.h"
#include "cairn/vision/smear.h"
#include "cairn/vision/triangulation.h"

namespace cairn {
namespace {

constexpr double kKeyframeSpacing = 0.08;  // See Vantage::distance_to.
constexpr std::size_t kFewLandmarks = 100;
constexpr double kLeastReadout = 0.005;  // Seconds.
constexpr std::size_t kViewsKept = 3;
constexpr std::size_t kCoarseViewsKept = 150;
constexpr std::size_t kAdjustedKeyframes = 8;
constexpr int kAdjustmentSteps = 3;
constexpr float kHostError = 0.3F;        // Of a landmark's first measurement, in pixels of its patch.
constexpr float kLandmarkGap = 0.4F;      // Cells.
constexpr float kRichLandmarkGap = 0.6F;  // The same once this share of the cells has a landmark:
constexpr float kRichShare = 0.4F;
constexpr float kMostFineSlack = 0.06F;  // Pixels; see Patch::slack.
constexpr float kTellingSmear = 5;       // Pixels.

// Pixels. A keyframe with this much more than twice a view's smear does not stand for it.
constexpr float kSpoilingSmear = 8;

std::shared_ptr<const Look> take_look(const LandmarkMap& map, const View& view, const Eigen::Vector2f& ray,
                                      int level, const std::shared_ptr<const Pyramid>& coarse) {
  const Camera& camera = view.rig.camera;
  const Eigen::Vector2f pixel = camera.pixel(ray.cast<double>()).cast<float>();
  return std::make_shared<Look>(Look{Patch(view.pyramid, level, pixel), map.newest(),
                                     camera.pixels_per_ray(ray.cast<double>()).inverse().cast<float>(), pixel,
                                     coarse});
}

// A keypoint from a smaller image is refined to the full one wherever that has detail enough to hold a patch.
int level_of(const View& view, const Keypoint& keypoint) {
  return keypoint.scale < 2 || Patch(view.pyramid, 0, keypoint.pixel).slack() < kMostFineSlack ? 0 : 1;
}

// Whether a landmark's patch is so blurred, or has to be bent so much, that a new one would align better.
bool outdated(const LandmarkMap& map, const Landmark& landmark, const View& view, const Exposure& exposure) {
  if (!landmark.look) return true;
  const Smears smears =
      smears_of(map, *landmark.look, landmark.position, view, exposure, map.calibration.shutter);
  const float sharpening = smears.look.norm() - smears.view.norm();
  if (std::abs(sharpening) > kTellingSmear) return sharpening > 0;
  const Eigen::Vector3d then = landmark.position - map.keyframes[landmark.look->keyframe].exposure.centre();
  const Eigen::Vector3d now = landmark.position - exposure.centre();

  return then.norm() > 1.4 * now.norm() || then.normalized().dot(now.normalized()) < std::cos(20 * kDegree);
}

}  // namespace

void Mapper::account(LandmarkMap& map, const View& view, const Fix& fix) {
  for (const Sighting& sighting : fix.sightings) {
    Landmark& landmark = map.landmarks[sighting.landmark];
    if (sighting.keypoint >= 0) landmark.recent = view.features.descriptors[sighting.keypoint];
    ++landmark.found;
  }
  for (const LandmarkId id : fix.tried) {
    Landmark& landmark = map.landmarks[id];
    // Only the young are removed, and soon only in a good image: the others may just be hidden.
    const bool young = landmark.seen.size() <= 2 && landmark.found < 3 && !landmark.fixed;
    if (++landmark.expected > 4 * std::max(landmark.found, 1U) && young &&
        (fix.share() > 0.4 || landmark.expected > 10))
      map.remove(id);
  }
}

bool Mapper::wants(const LandmarkMap& map, const Camera& camera, const Fix& fix) {
  std::vector<LandmarkMap::Neighbour> neighbours = map.neighbours(fix.landmarks());
  if (neighbours.empty()) neighbours.push_back({map.newest(), 0});
  double novelty = std::numeric_limits<double>::infinity();
  for (const auto& [id, shared] : neighbours) {
    const Vantage& keyframe = map.keyframes[id];
    const auto smear = [&](const Exposure& exposure) {
      return middle_smear(camera, keyframe.depth, exposure.pace * map.calibration.shutter);
    };
    if (smear(keyframe.exposure) > 2 * smear(fix.exposure) + kSpoilingSmear) continue;
    novelty = std::min(novelty, keyframe.distance_to(fix.exposure.camera_from_world));
  }
  const std::size_t found = fix.sightings.size();
  const bool starved =
      found < kFewLandmarks || 5 * found < 2 * map.keyframes[neighbours[0].keyframe].landmarks.size();
  return novelty > (starved ? kKeyframeSpacing / 4 : kKeyframeSpacing);
}

void Mapper::add_keyframe(LandmarkMap& map, std::shared_ptr<const View> view, const Fix& fix,
                          const Twist& velocity) {
  const double depth = recent_.empty() ? 1 : map.keyframes[recent_.front().first].depth;
  map.keyframes.push_back({fix.exposure, view->frame.frame, view->frame.stamp, depth});
  const KeyframeId id = map.newest();
  if (map.calibration.shutter > 0) {
    const auto coarse = std::make_shared<Pyramid>(view->pyramid);
    coarse->front() = {};
    coarse_.push_front(coarse);
    if (coarse_.size() > kCoarseViewsKept) coarse_.pop_back();
  }
  // A rolling shutter shows the turn during this very image, which the last frames only suggest.
  Twist now = velocity;
  if (std::abs(map.calibration.readout) > kLeastReadout && !fix.sightings.empty())
    now.tail<3>() = fix.exposure.sweep.tail<3>() / map.calibration.readout;
  map.set_velocity(id, now);
  for (Sighting sighting : fix.sightings) {
    Landmark& landmark = map.landmarks[sighting.landmark];
    if (landmark.seen.empty()) continue;
    add_range(*view, velocity, map.calibration.shutter,
              1 / (fix.exposure.camera_from_world * landmark.position).z(), sighting.measurement);
    map.observe(sighting.landmark, id, sighting.measurement);
    if (sighting.keypoint >= 0 && !landmark.fixed)
      landmark.descriptor = view->features.descriptors[sighting.keypoint];
    if (!outdated(map, landmark, *view, fix.exposure)) continue;
    const int level = landmark.look ? landmark.look->patch.level()
                                    : level_of(*view, view->features.keypoints[sighting.keypoint]);
    landmark.look = take_look(map, *view, sighting.measurement.ray, level, coarse_.front());
  }
  add_landmarks(map, *view);
  map.update_depth(id);
  recent_.emplace_front(id, std::move(view));
  if (recent_.size() > kViewsKept) recent_.pop_back();
}

void Mapper::add_landmarks(LandmarkMap& map, const View& view) const {
  const std::vector<Keypoint>& keypoints = view.features.keypoints;
  std::vector<bool> taken(keypoints.size());
  const bool rich = static_cast<float>(map.keyframes.back().landmarks.size()) >
                    kRichShare * static_cast<float>(view.grid.size());
  const float gap = view.grid.side() * (rich ? kRichLandmarkGap : kLandmarkGap);
  const auto take = [&](const Eigen::Vector2f& pixel) {
    view.near(pixel, pixel, gap, [&](int i) { taken[i] = true; });
  };
  for (const LandmarkId landmark : map.keyframes.back().landmarks)
    take(view.rig.camera.pixel(map.landmarks[landmark].seen.back().measurement.ray.cast<double>())
             .cast<float>());

  std::vector<int> order(keypoints.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](int i) { return keypoints[i].strength / keypoints[i].scale; });
  for (const int i : order) {
    if (!taken[i] && add_landmark(map, view, i)) take(keypoints[i].pixel);
  }
}

bool Mapper::add_landmark(LandmarkMap& map, const View& view, int keypoint) const {
  const KeyframeId id = map.newest();
  const int level = level_of(view, view.features.keypoints[keypoint]);
  Measurement own = view.measurements[keypoint];
  own.weight *= view.features.keypoints[keypoint].scale / (kHostError * static_cast<float>(1 << level));
  add_range(view, map.keyframes[id].velocity, map.calibration.shutter, std::nullopt, own);
  Landmark landmark;
  landmark.descriptor = landmark.recent = view.features.descriptors[keypoint];
  landmark.look = take_look(map, view, own.ray, level, coarse_.front());
  landmark.grey = landmark.look->patch.grey();
  const auto add = [&](const Eigen::Vector3d& position) {
    landmark.position = position;
    map.landmarks.push_back(std::move(landmark));
    map.observe(map.landmarks.size() - 1, id, own);
  };

  if (own.depth_weight > 0) {
    // Half a standard deviation stands for infinity.
    const double nearness = std::max(map.calibration.corrected(own).inverse_depth, 0.5F / own.depth_weight);
    add(map.keyframes[id].exposure.place(own.ray.cast<double>().homogeneous() / nearness, own.row));
    return true;
  }
  for (const auto& [earlier, earlier_view] : recent_) {
    if (const auto met = triangulate(map, landmark.descriptor, own, *landmark.look, earlier, *earlier_view)) {
      add(met->position);
      map.observe(map.landmarks.size() - 1, earlier, met->other);
      return true;
    }
  }
  return false;
}

void Mapper::adjust(LandmarkMap& map) {
  std::vector<KeyframeId> moving{map.newest()};
  for (const auto& [id, shared] : map.neighbours(map.keyframes.back().landmarks)) {
    if (id != map.newest() && shared >= 15 && moving.size() < kAdjustedKeyframes) moving.push_back(id);
  }
  adjust_bundle(map, std::move(moving), kAdjustmentSteps);
}

}  // namespace cairn
