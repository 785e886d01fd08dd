#include "cairn/slam/localizer.h"

#include "cairn/core/pose_text.h"
#include "cairn/core/stopwatch.h"
#include "cairn/slam/loop_search.h"

namespace cairn {
namespace {

constexpr int kSearchEvery = 5;   // Scans, once the first few searches have failed.
constexpr int kHintedScans = 50;  // For how long the user's initial pose rules out a search of the whole map.
constexpr double kFieldServes = 20;  // Voxels from its keyframe.

}  // namespace

Localizer::Localizer(const Options& options, NeuralMap map)
    : options_(options), map_(std::move(map)), last_confirmed_(parse_pose(options.initial_pose)) {}

const FrameLog& Localizer::add(const PreparedScan& scan) {
  TrackedFrame& frame = frames_.emplace_back(begin_frame(scan));
  if (!scan.usable()) return frame.log;
  const Stopwatch whole;
  Stopwatch stage;
  const Tracking tracking = advance(scan);
  odometry_seconds_ += stage.lap();

  const Probe probe = make_probe(odometry_->local_map(), tracking.scan_or(scan), tracking);
  std::optional<Registration> placed;
  if (confirmed_in_run_) placed = follow(probe, *world_from_odom_ * tracking.odom_from_sensor);
  if (!placed && (misses_ < kSearchEvery || misses_ % kSearchEvery == 0)) {
    if (const std::optional<Match> match = search(probe, tracking))
      placed = follow(probe, world_from_sensor(map_, *match));
  }

  if (placed) {
    const Pose pose = map_.keyframes[field_keyframe_].world_from_sensor * placed->pose.field_from_sensor;
    frame.sweep = {pose, tracking.first ? placed->pose.motion : tracking.motion()};
    frame.run = run_;
    note_registration(*placed, frame);
    world_from_odom_ = pose * tracking.odom_from_sensor.inverse();
    last_confirmed_ = pose;
    confirmed_in_run_ = true;
    misses_ = 0;
  } else {
    frame.log.lost = "the scan fits no place in the map, or several alike";
    ++misses_;
  }
  localising_seconds_ += stage.lap();
  frame.log.seconds = whole.seconds();
  return frame.log;
}

// When odometry breaks, the sensor may have been carried anywhere, so it starts afresh.
Tracking Localizer::advance(const PreparedScan& scan) {
  Tracking tracking;
  if (odometry_) tracking = odometry_->track(scan, aid_);
  if (!odometry_ || !tracking.lost.empty()) {
    odometry_.emplace(scan.scales, options_, map_.decoder);
    tracking = odometry_->track(scan);
    world_from_odom_ = last_confirmed_;
    confirmed_in_run_ = false;
    ++run_;
  }
  teach(aid_, scan, tracking);
  odometry_->map(scan, tracking);
  return tracking;
}

std::optional<Registration> Localizer::follow(const Probe& probe, const Pose& world_from_sensor) {
  const auto local = [&] {
    return map_.keyframes[field_keyframe_].world_from_sensor.inverse() * world_from_sensor;
  };
  if (!field_ || local().translation().norm() > kFieldServes * map_.voxel_size) {
    const KeyframeId nearest = nearest_keyframe(map_, world_from_sensor.translation());
    if (!field_ || nearest != field_keyframe_) field_ = submap(map_, keyframes_around(map_, nearest));
    field_keyframe_ = nearest;
  }
  PosePrior prior = probe.prior(local());
  prior.fresh = true;
  Registration result = register_best(*field_, probe.tracking, {{local(), {}}}, prior);
  const Agreement& fit = result.agreement;
  if (fit.overlap < 0.25 || fit.consistency < 0.6) return std::nullopt;
  const bool doubtful = fit.overlap < 0.6 || fit.consistency < 0.75;
  if (doubtful && free_space_conflict(*field_, probe.mapping, result) > kMostConflict) return std::nullopt;
  return result;
}

std::optional<Match> Localizer::search(const Probe& probe, const Tracking& tracking) const {
  if (world_from_odom_) {
    if (std::optional<Match> match = find_near(map_, *world_from_odom_ * tracking.odom_from_sensor, probe))
      return match;
  }
  if (!options_.initial_pose.empty() && !field_ && misses_ < kHintedScans) return std::nullopt;
  return find_anywhere(map_, map_.main_piece(), view_of(odometry_->local_map(), tracking), probe);
}

Outcome Localizer::snapshot() const {
  Outcome outcome;
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    FrameLog& log = outcome.log.frames.emplace_back(frames_[i].log);
    if (log.lost.empty()) log.world_from_sensor = log.before_loops = pose_at_stamp(frames_, i);
    outcome.sweeps.push_back(frames_[i].sweep);
  }
  outcome.log.stages = {{"odometry", odometry_seconds_}, {"localising", localising_seconds_}};
  return outcome;
}

Outcome Localizer::finish() && {
  Outcome outcome = snapshot();
  outcome.map = std::move(map_);
  return outcome;
}

}  // namespace cairn
