#include "cairn/slam/slam.h"

#include "cairn/core/pose_text.h"
#include "cairn/core/stopwatch.h"
#include "cairn/slam/loop_search.h"

namespace cairn {
namespace {

// After this many lost scans in a row the sensor is taken to be somewhere else.
constexpr int kScansOfPatience = 5;

// For how long the user's initial pose rules out a search of the whole map.
constexpr std::size_t kHintedKeyframes = 10;

}  // namespace

Slam::Slam(const Options& options, NeuralMap map)
    : options_(options), initial_pose_(parse_pose(options.initial_pose)), session_{Atlas(std::move(map))} {}

const FrameLog& Slam::add(const PreparedScan& scan, const Announce& announce) {
  TrackedFrame& frame = session_.frames.emplace_back(begin_frame(scan));
  const auto tell = [&](const Tracking& tracking) {
    if (announce) announce(placement(tracking));
  };
  if (!scan.usable()) {
    tell({});
    return frame.log;
  }
  const Stopwatch whole;
  Stopwatch stage;

  const Tracking tracking = track(scan);
  const PreparedScan& registered = tracking.scan_or(scan);
  frame.log.lost = tracking.lost;
  note_registration(tracking.registration, frame);
  session_.tracking_seconds += stage.lap();

  if (tracking.lost.empty()) {
    teach(aid_, scan, tracking);
    frame.sweep = {tracking.odom_from_sensor, tracking.motion()};
    frame.run = run_;
    if (!tracking.first) tell(tracking);
    const std::vector<AnchoredPoint> leaving = odometry_->map(scan, tracking);
    refine(registered, tracking);
    session_.mapping_seconds += stage.lap();

    const bool keyframe = session_.atlas.add_scan(scan, tracking, odometry_->local_map());
    session_.atlas.store(leaving);
    frame.keyframe = session_.atlas.newest();
    if (tracking.first) piece_ = frame.keyframe;
    if (keyframe) close_loops(registered, tracking);
    session_.loop_seconds += stage.lap();
  }
  if (tracking.first || !tracking.lost.empty()) tell(tracking);
  frame.log.seconds = whole.seconds();
  return frame.log;
}

Placement Slam::placement(const Tracking& tracking) const {
  const FrameLog& log = session_.frames.back().log;
  Placement placement{log.frame, log.stamp, log.lost, run_};
  if (!log.lost.empty()) return placement;
  placement.odom_from_sensor = pose_at_stamp(session_.frames, session_.frames.size() - 1);
  placement.piece = piece_;
  placement.piece_from_sensor = session_.atlas.corrected(session_.atlas.newest(), placement.odom_from_sensor);
  if (!tracking.first) placement.covariance = tracking.registration.covariance();
  return placement;
}

Sketch Slam::sketch(const SketchLimits& limits) const {
  if (!odometry_) return {};
  const Atlas& atlas = session_.atlas;
  const std::vector<TrackedFrame>& frames = session_.frames;
  const std::vector<KeyframeId> pieces = label_pieces(atlas.map().keyframes.size(), atlas.map().edges);
  const auto inside = [&](KeyframeId id) { return pieces[id] == piece_; };
  const auto pose_of = [&](std::size_t i) -> std::optional<StampedPose> {
    if (!frames[i].log.lost.empty() || !inside(frames[i].keyframe)) return std::nullopt;
    return {{frames[i].log.stamp, atlas.corrected(frames[i].keyframe, pose_at_stamp(frames, i))}};
  };
  const LocalMap& local = odometry_->local_map();
  const std::size_t stride = limits.stride(atlas.map().point_count() + local.field().points().size());
  Sketch sketch{sketch_path(frames.size(), limits.poses, pose_of), thinned_map(atlas.map(), stride), piece_};
  atlas.store_in(sketch.map, local.snapshot(stride));
  keep_keyframes(sketch.map, inside);
  return sketch;
}

Tracking Slam::track(const PreparedScan& scan) {
  if (odometry_) {
    Tracking tracking = odometry_->track(scan, aid_);
    lost_in_a_row_ = tracking.lost.empty() ? 0 : lost_in_a_row_ + 1;
    if (lost_in_a_row_ < std::min(kScansOfPatience, tracked_in_run_)) return tracking;
    session_.atlas.end_run(odometry_->local_map());
  }
  odometry_.emplace(scan.scales, options_, session_.atlas.map().decoder);
  window_ = {};
  ++run_;
  run_first_frame_ = session_.frames.size() - 1;
  tracked_in_run_ = lost_in_a_row_ = 0;
  return odometry_->track(scan);
}

// Improves earlier frames with what this one showed.
void Slam::refine(const PreparedScan& scan, const Tracking& tracking) {
  if (++tracked_in_run_ == 2) session_.frames[run_first_frame_].sweep.motion = odometry_->first_motion();
  if (!options_.bundle_adjustment || tracked_in_run_ == 1) return;
  for (const auto& [index, pose] :
       window_.add(session_.frames.size() - 1, scan, tracking, odometry_->local_map())) {
    session_.frames[index].sweep.field_from_sensor = pose;
  }
}

void Slam::close_loops(const PreparedScan& scan, const Tracking& tracking) {
  Atlas& atlas = session_.atlas;
  const LocalMap& local = odometry_->local_map();
  if (run_ > 1 || atlas.loaded() == 0 || atlas.newest() >= atlas.loaded() + kHintedKeyframes)
    initial_pose_.reset();

  std::optional<Match> match = initial_pose_
                                   ? find_near(atlas.map(), *initial_pose_ * tracking.odom_from_sensor,
                                               make_probe(local, scan, tracking))
                                   : find_other_piece(atlas, local, scan, tracking);
  if (match) initial_pose_.reset();
  if (!match && options_.loops) match = find_loop(atlas, local, scan, tracking);
  if (match && atlas.add_loop(*match)) {
    session_.loops.push_back({atlas.graph().edges().size() - 1, std::string(match->place.detector)});
    piece_ = label_pieces(atlas.map().keyframes.size(), atlas.map().edges).back();
  }
}

Session Slam::snapshot() const {
  Session session = session_;
  if (odometry_) session.atlas.end_run(odometry_->local_map());
  return session;
}

Session Slam::finish() && {
  if (odometry_) session_.atlas.end_run(odometry_->local_map());
  return std::move(session_);
}

}  // namespace cairn
