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

const FrameLog& Localizer::add(const PreparedScan& scan, const Announce& announce) {
  TrackedFrame& frame = frames_.emplace_back(begin_frame(scan));
  Placement placement{scan.frame, scan.stamp, frame.log.lost};
  if (!scan.usable()) {
    if (announce) announce(placement);
    return frame.log;
  }
  const Stopwatch whole;
  Stopwatch stage;
  const Tracking tracking = advance(scan);
  placement.run = run_;
  placement.odom_from_sensor =
      tracking.odom_from_sensor * tracking.motion().pose_at(to_seconds(scan.stamp - frame.middle));
  if (!tracking.first) placement.covariance = tracking.registration.covariance();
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
    placement.piece = 0;
    placement.piece_from_sensor = pose_at_stamp(frames_, frames_.size() - 1);
    placement.covariance = placed->covariance();
  } else {
    frame.log.lost = "the scan fits no place in the map, or several alike";
    ++misses_;
  }
  if (announce) announce(placement);
  localising_seconds_ += stage.lap();
  frame.log.seconds = whole.seconds();
  return frame.log;
}

Sketch Localizer::sketch(const SketchLimits& limits) const {
  const auto pose_of = [&](std::size_t i) -> std::optional<StampedPose> {
    if (!frames_[i].log.lost.empty()) return std::nullopt;
    return {{frames_[i].log.stamp, pose_at_stamp(frames_, i)}};
  };
  Sketch sketch{sketch_path(frames_.size(), limits.poses, pose_of),
                thinned_map(map_, limits.stride(map_.point_count()))};
  const std::vector<KeyframeId> main = map_.main_piece();
  keep_keyframes(sketch.map, [&](KeyframeId id) { return std::ranges::binary_search(main, id); });
  return sketch;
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
