#include "cairn/slam/learned_odometry.h"

#include "cairn/core/stopwatch.h"
#include "cairn/slam/pieces.h"

namespace cairn {
namespace {

constexpr std::size_t kFramesAKeyframe = 10;
constexpr const char* kBlindStep = "the image is blank, or has no neighbour in time that is not";

// Adds a keyframe, tied to the last unless it starts a piece.
void add_keyframe(NeuralMap& map, const FrameLog& log, const Pose& world_from_sensor, bool tied) {
  const KeyframeId id = map.keyframes.size();
  if (tied)
    map.edges.push_back({id - 1, id, map.keyframes.back().world_from_sensor.inverse() * world_from_sensor});
  Keyframe& keyframe = map.keyframes.emplace_back();
  keyframe.stamp = log.stamp;
  keyframe.frame = log.frame;
  keyframe.world_from_sensor = world_from_sensor;
}

}  // namespace

const FrameLog& LearnedOdometry::add(const std::shared_ptr<const View>& view, const Announce& announce) {
  const Stopwatch watch;
  const Step& step = session_.steps.emplace_back(odometer_.add(view->frame));
  FrameLog& log = session_.frames.emplace_back();
  log.frame = view->frame.frame;
  log.stamp = view->frame.stamp;
  Placement placement{.frame = log.frame, .stamp = log.stamp, .piece = 0, .metric = false};
  if (step.kind == Step::Kind::kBlind && !path_.empty()) {
    placement.lost = kBlindStep;
  } else {
    const Pose last = path_.empty() ? Pose::Identity() : path_.back().world_from_sensor;
    path_.push_back({log.stamp, orthonormalized(last * step.previous_from_current)});
    placement.odom_from_sensor = placement.piece_from_sensor = path_.back().world_from_sensor;
    if (step.deviation > 0) placement.covariance.topLeftCorner<3, 3>() *= step.deviation * step.deviation;
  }
  if (announce) announce(placement);
  log.seconds = watch.seconds();
  return log;
}

Sketch LearnedOdometry::sketch(const SketchLimits& limits) const {
  Sketch sketch;
  sketch.path = sketch_path(path_.size(), limits.poses, [&](std::size_t i) { return path_[i]; });
  return sketch;
}

Outcome conclude(LearnedSession session) {
  fill_blind_steps(session.steps);
  const auto reached = [&](std::size_t i) {
    return i < session.steps.size() && session.steps[i].kind != Step::Kind::kBlind;
  };
  NeuralMap map;
  map.sparse = {session.features, false, {}};
  std::vector<PlacedFrame> frames;
  Pose pose = Pose::Identity();
  int run = 0;
  double seconds = 0;
  for (std::size_t i = 0; i < session.frames.size(); ++i) {
    FrameLog& log = session.frames[i];
    seconds += log.seconds;
    if (!reached(i) && !reached(i + 1)) {
      log.lost = kBlindStep;
      frames.push_back({log});
      continue;
    }
    if (!reached(i)) ++run;
    pose = reached(i) ? orthonormalized(pose * session.steps[i].previous_from_current) : Pose::Identity();
    if (!reached(i) || i % kFramesAKeyframe == 0) add_keyframe(map, log, pose, reached(i));
    frames.push_back({log, static_cast<KeyframeId>(map.keyframes.size() - 1), run, pose, pose});
  }
  Outcome outcome = assemble(std::move(map), 0, frames, {});
  outcome.log.stages = {{"deepvo", seconds}};
  outcome.log.scale = Scale::kLearned;
  return outcome;
}

}  // namespace cairn
