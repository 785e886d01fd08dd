#include "cairn/vision/tracker.h"

namespace cairn {
namespace {

constexpr double kNear = 2 * kDegree;
constexpr double kWide = 7 * kDegree;
constexpr double kMostIntervals = 5;  // For which a velocity is kept up.

}  // namespace

Fix Tracker::track(const LandmarkMap& map, const View& view, const std::optional<Forecast>& forecast) const {
  const std::vector<LandmarkId> landmarks = local_landmarks(map, seen_);
  const Exposure guess{predict(view.frame.stamp, forecast), velocity_ * map.calibration.readout,
                       velocity_ * map.calibration.shutter};
  Fix best = track_from(map, landmarks, view, guess, kNear);
  const auto settled = [&] { return best.firm() && best.share() > 0.8 * usual_share_; };
  const auto consider = [&](Fix fix) {
    if (fix.merit() > best.merit()) best = std::move(fix);
  };
  if (!settled()) consider(track_from(map, landmarks, view, guess, kWide));
  if (!settled() && forecast)
    consider(track_from(map, landmarks, view, {predict(view.frame.stamp), guess.sweep, guess.smear}, kWide));
  if (!settled() && (!best.firm() || best.share() < 0.6 * usual_share_)) {
    const std::vector<LandmarkMap::Neighbour> neighbours = map.neighbours(seen_);
    if (!neighbours.empty()) consider(track_at(map, neighbours.front().keyframe, landmarks, view));
    if (best.holds()) consider(refine(map, landmarks, view, best.exposure));
  }
  return best;
}

Fix Tracker::track_with(const LandmarkMap& map, const View& view, const CameraPrior& prior) const {
  return refine(map, local_landmarks(map, seen_), view, {prior.camera_from_world}, prior);
}

void Tracker::accept(Stamp stamp, const Fix& fix) {
  const double elapsed = to_seconds(stamp - stamp_);
  interval_ = std::abs(elapsed);
  velocity_ = elapsed == 0 ? Twist::Zero().eval()
                           : log_se3(camera_from_world_ * fix.exposure.camera_from_world.inverse()) / elapsed;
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
