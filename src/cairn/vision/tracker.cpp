#include "cairn/vision/tracker.h"

#include "cairn/vision/ranging.h"
#include "cairn/vision/smear_probe.h"

namespace cairn {
namespace {

constexpr double kNear = 2 * kDegree;
constexpr double kWide = 7 * kDegree;
constexpr double kMostIntervals = 5;  // For which a velocity is kept up.
constexpr int kFewestStill = 50;
constexpr double kLongestStep = 0.25;  // Seconds; a hand can turn back within more.

// While enough of the scene is known to be still, that alone gives the pose.
std::vector<LandmarkId> trusted_landmarks(const LandmarkMap& map, std::span<const LandmarkId> seen) {
  std::vector<LandmarkId> landmarks = local_landmarks(map, seen);
  const auto movable = [&](LandmarkId id) { return map.landmarks[id].movable; };
  if (std::ranges::count(seen, false, movable) >= kFewestStill) std::erase_if(landmarks, movable);
  return landmarks;
}

constexpr float kHeavySmear = 8;     // Pixels.
constexpr double kLead = 0.3;        // Intervals from the middle of the last step to this exposure, hedged.
constexpr float kDepthShare = 0.7F;  // A sighting that is pixels out reads the depth beside its landmark.

// A heavily blurred view is aligned again, with the smear that it shows and not the one that was expected.
// Its rays cannot tell a turn from a shift well, so depths count too if they are much sharper.
Fix allow_for_smear(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view, Fix fix,
                    const Twist& velocity, const Twist& before) {
  const double shutter = map.calibration.shutter;
  const double depth = map.keyframes.back().depth;
  const auto heavy = [&](const Twist& pace) {
    return middle_smear(view.rig.camera, depth, pace * shutter) > kHeavySmear;
  };
  fix.exposure.pace = velocity + kLead * (velocity - before);
  if (!heavy(fix.exposure.pace) && !heavy(before)) return fix;
  fix.exposure.pace = fit_pace(map, view, fix);
  if (Fix again = refine(map, landmarks, view, fix.exposure); again.holds()) fix = std::move(again);
  if (view.frame.depth.empty() ||
      depth_advantage(view.rig.camera, {0, 0, depth}, fix.exposure.pace, shutter) == 0)
    return fix;
  for (Sighting& sighting : fix.sightings) {
    add_range(view, velocity, shutter, std::nullopt, sighting.measurement);
    sighting.measurement.depth_weight *= kDepthShare;
  }
  fix.exposure = fit_pose(map, fix.sightings, fix.exposure, 2).exposure;
  return fix;
}

}  // namespace

Fix Tracker::track(const LandmarkMap& map, const View& view, const std::optional<Forecast>& forecast) const {
  const std::vector<LandmarkId> landmarks = trusted_landmarks(map, seen_);
  const Exposure guess{predict(view.frame.stamp, forecast), velocity_ * map.calibration.readout, velocity_};
  Fix best = track_from(map, landmarks, view, guess, kNear);
  const auto settled = [&] { return best.firm() && best.share() > 0.8 * usual_share_; };
  const auto consider = [&](Fix fix) {
    if (fix.merit() > best.merit()) best = std::move(fix);
  };
  if (!settled()) consider(track_from(map, landmarks, view, guess, kWide));
  if (!settled() && forecast)
    consider(track_from(map, landmarks, view, {predict(view.frame.stamp), guess.sweep, guess.pace}, kWide));
  if (!settled() && (!best.firm() || best.share() < 0.6 * usual_share_)) {
    const std::vector<LandmarkMap::Neighbour> neighbours = map.neighbours(seen_);
    if (!neighbours.empty()) consider(track_at(map, neighbours.front().keyframe, landmarks, view));
    if (best.holds()) consider(refine(map, landmarks, view, best.exposure));
  }
  if (!best.holds()) return best;
  const Twist velocity = velocity_to(view.frame.stamp, best);
  return allow_for_smear(map, landmarks, view, std::move(best), velocity, velocity_);
}

Fix Tracker::track_with(const LandmarkMap& map, const View& view, const CameraPrior& prior) const {
  Exposure start{prior.camera_from_world};
  start.pace = velocity_to(view.frame.stamp, {start});
  return refine(map, local_landmarks(map, seen_), view, start, prior);
}

bool Tracker::is_near(Stamp stamp) const { return std::abs(to_seconds(stamp - stamp_)) <= kLongestStep; }

Twist Tracker::velocity_to(Stamp stamp, const Fix& fix) const {
  if (stamp == stamp_) return Twist::Zero();
  return log_se3(camera_from_world_ * fix.exposure.camera_from_world.inverse()) / to_seconds(stamp - stamp_);
}

void Tracker::accept(Stamp stamp, const Fix& fix) {
  interval_ = std::abs(to_seconds(stamp - stamp_));
  velocity_ = velocity_to(stamp, fix);
  stamp_ = stamp;
  camera_from_world_ = fix.exposure.camera_from_world;
  if (!fix.sightings.empty()) seen_ = fix.landmarks();
  usual_share_ += (usual_share_ == 1 ? 1 : 0.4) * (fix.share() - usual_share_);
}

void Tracker::follow(const Vantage& keyframe, double stretch) {
  camera_from_world_ = keyframe.exposure.camera_from_world;
  velocity_.head<3>() *= stretch;
  if (!keyframe.landmarks.empty()) seen_ = keyframe.landmarks;
}

Pose Tracker::predict(Stamp stamp, const std::optional<Forecast>& forecast) const {
  const double elapsed =
      std::clamp(to_seconds(stamp - stamp_), -kMostIntervals * interval_, kMostIntervals * interval_);
  Pose last_from_next = exp_se3(elapsed * velocity_);
  if (forecast) last_from_next.linear() = forecast->last_from_next.linear();
  if (forecast && forecast->has_shift) last_from_next.translation() = forecast->last_from_next.translation();
  return last_from_next.inverse() * camera_from_world_;
}

}  // namespace cairn
