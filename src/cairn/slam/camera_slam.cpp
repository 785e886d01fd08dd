#include "cairn/slam/camera_slam.h"

#include "cairn/core/pose_text.h"
#include "cairn/core/stopwatch.h"
#include "cairn/slam/movable_landmarks.h"

namespace cairn {
namespace {

// For this many lost frames, only the old map is searched. Then a new piece may start.
constexpr std::size_t kPatience = 5;

constexpr std::size_t kHintedFrames = 30;
constexpr std::size_t kLostFramesPerDetection = 3;
constexpr std::size_t kFramesUnpolished = 900;

// Depth can slide along a corridor, and then loses the landmarks that the features had found. Where it is
// the features that err, they have taken a turn for a shift.
bool has_slid(const Fix& by_features, const Fix& by_depth) {
  constexpr double kLeastSlide = 0.1;  // Metres.
  const Pose between = by_depth.exposure.camera_from_world * by_features.exposure.camera_from_world.inverse();
  return by_features.holds_from_afar() && by_depth.merit() < 0.7 * by_features.merit() &&
         between.translation().norm() > kLeastSlide && rotation_angle(between) < 2 * kDegree;
}

}  // namespace

CameraSlam::CameraSlam(const Rig& rig, const Options& options, NeuralMap map)
    : options_(options),
      initial_pose_(parse_pose(options.initial_pose)),
      session_{CameraAtlas(std::move(map), rig.mode != CameraMode::kMono), rig},
      places_(session_.atlas, options) {
  session_.atlas.sparse().calibration.finds_bias = rig.mode == CameraMode::kStereo;
  if (options.deblur != "off") deblurrer_.emplace(options.features, options.deblur == "auto");
  if (options.loops_objects) session_.object_note = object_note(session_.atlas, false);
}

void CameraSlam::watch(Spotter spotter) {
  objects_ = std::make_unique<ObjectWatch>(std::move(spotter), session_.atlas.dense().sparse.object_classes);
  if (options_.loops_objects) session_.object_note = object_note(session_.atlas, true);
}

const FrameLog& CameraSlam::add(const std::shared_ptr<const View>& view, const Announce& announce) {
  if (steps_) steps_->add(view, session_);
  const Stopwatch whole;
  NumberedView numbered{session_.frames.size(), view};
  FrameLog& log = session_.frames.emplace_back().log;
  log.frame = view->frame.frame;
  log.stamp = view->frame.stamp;
  log.lost = tracker_ ? "too few landmarks were found"
             : view->rig.mode == CameraMode::kMono
                 ? "the camera has not yet moved enough in front of a textured scene"
                 : "too few keypoints have a depth";

  if (deblurrer_) log.blur = deblurrer_->judge(*view);
  std::optional<Fix> fix = track(numbered.view, log.blur);
  if (log.blur.restored) session_.restorations = deblurrer_->examples();
  if (!fix) fix = recover(numbered);
  if (fix) note(numbered, *fix);
  if (announce) announce(newest_placement(session_, fix));
  if (!starter_.waiting().empty() && log.lost.empty()) track_waiting();
  if (numbered.index >= kFramesUnpolished)
    session_.polish(numbered.index - kFramesUnpolished, numbered.index - kFramesUnpolished + 1);
  session_.tracking_seconds += whole.seconds();

  if (fix && Mapper::wants(map(), numbered.view->rig.camera, *fix)) add_keyframe(numbered, *fix);
  if (fix && dense_)
    dense_->label(numbered.view->frame, odom_from_world_ * tracker_->camera_from_world().inverse(),
                  tracker_->velocity());
  if (log.lost.empty()) {
    aid_.learn({log.stamp, odom_from_world_ * tracker_->camera_from_world().inverse()},
               view->rig.mode != CameraMode::kMono, true);
  }
  log.seconds = whole.seconds();
  return log;
}

std::optional<Fix> CameraSlam::track(std::shared_ptr<const View>& tracked, BlurLog& blur) {
  if (!tracker_) return std::nullopt;
  std::optional<Forecast> forecast = aid_.forecast(tracked->frame.stamp);
  if (forecast && tracked->rig.mode == CameraMode::kMono) forecast->has_shift = false;
  const auto attempt = [&](const View& view) { return tracker_->track(map(), view, forecast); };
  Fix fix = deblurrer_ ? deblurrer_->track(tracked, blur, attempt) : attempt(*tracked);
  const View& view = *tracked;
  const bool near = tracker_->is_near(view.frame.stamp);
  // The longer it is lost, the less its last pose says.
  bool holds =
      starter_.waiting().size() < kPatience ? tracker_->trusts(view.frame.stamp, fix) : fix.recognises();
  if (dense_ && !fix.firm() && !view.frame.depth.empty())
    holds |= track_by_depth(view, tracker_->predict(view.frame.stamp, forecast), fix);
  if (!holds) return std::nullopt;
  tracker_->accept(view.frame.stamp, fix);
  if (deblurrer_ && near) deblurrer_->learn(map(), view, fix, tracker_->velocity(), blur);
  if (objects_) judge_movable(map(), view, fix);
  Mapper::account(map(), view, fix);
  return fix;
}

// Where features are few, the depth is registered to the field, and they only add to that.
bool CameraSlam::track_by_depth(const View& view, const Pose& prediction, Fix& fix) const {
  std::vector<Pose> guesses{prediction, tracker_->camera_from_world()};
  if (fix.holds()) guesses.insert(guesses.begin(), fix.exposure.camera_from_world);
  for (Pose& guess : guesses) guess = odom_from_world_ * guess.inverse();
  const std::optional<DepthPose> found = dense_->track(view.frame, guesses);
  if (!found) return false;
  const Pose depth_from_colour =
      exp_se3(tracker_->velocity() * to_seconds(view.frame.stamp - view.frame.depth_stamp));
  Fix by_depth = tracker_->track_with(
      session_.atlas.sparse(), view,
      {(found->odom_from_camera * depth_from_colour).inverse() * odom_from_world_, found->information});
  if (!has_slid(fix, by_depth)) fix = std::move(by_depth);
  return true;
}

std::optional<Fix> CameraSlam::recover(const NumberedView& view) {
  if (view.index >= kHintedFrames || tracker_) initial_pose_.reset();
  std::optional<Fix> fix = places_.relocalise(session_.atlas, *view.view, initial_pose_);
  if (!fix && !initial_pose_ && objects_ && places_.knows_objects() &&
      view.index % kLostFramesPerDetection == 0) {
    fix = places_.relocalise_by_objects(session_, *view.view, objects_->look(*view.view));
    session_.object_seconds = objects_->seconds();
  }
  if (fix) {
    begin_run(*view.view, fix->exposure.camera_from_world, fix->landmarks());
    return fix;
  }
  starter_.add(view);
  if (!map().keyframes.empty() && starter_.waiting().size() <= kPatience) return std::nullopt;
  if (const Starter::Start start = starter_.find_start(options_.dense); !start.empty()) start_piece(start);
  return std::nullopt;
}

void CameraSlam::begin_run(const View& view, const Pose& camera_from_world, std::vector<LandmarkId> seen) {
  tracker_.emplace(view.frame.stamp, camera_from_world, std::move(seen));
  aid_.restart();
  mapper_ = {};
  ++run_;
  last_keyframe_.reset();
  odom_from_world_.setIdentity();
  if (!options_.dense) return;
  NeuralMap& dense = session_.atlas.dense();
  if (dense_) dense_->store_all(dense);
  dense_.emplace(session_.rig, options_, dense.voxel_size, dense.decoder);
}

void CameraSlam::start_piece(const Starter::Start& start) {
  begin_run(*start.back().first.view, start.back().second, {});
  for (const auto& [view, camera_from_world] : start) add_keyframe(view, {{camera_from_world}});
}

// Tracks backward through the views that were waiting when the newest got its pose.
void CameraSlam::track_waiting() {
  const CameraFrame& newest = session_.frames.back();
  Tracker tracker(newest.log.stamp, newest.camera_from_world(map()),
                  map().keyframes[newest.keyframe].landmarks);
  const Starter starter = std::exchange(starter_, {});
  std::size_t failures = 0;
  for (auto view = starter.waiting().rbegin(); view != starter.waiting().rend() && failures < kPatience;
       ++view) {
    if (view->index + 1 == session_.frames.size()) continue;
    const Fix fix = tracker.track(map(), *view->view);
    failures = tracker.trusts(view->view->frame.stamp, fix) ? 0 : failures + 1;
    if (failures > 0) continue;
    tracker.accept(view->view->frame.stamp, fix);
    if (!session_.frames[view->index].log.lost.empty()) note(*view, fix);
  }
}

void CameraSlam::note(const NumberedView& view, const Fix& fix) {
  CameraFrame& frame = session_.frames[view.index];
  frame.log.lost.clear();
  frame.log.overlap = fix.share();
  frame.log.rms = fix.ray_error * view.view->rig.camera.focal.x();
  frame.run = run_;
  frame.odom_from_camera = odom_from_world_ * fix.exposure.camera_from_world.inverse();
  frame.sightings = fix.sightings;
  const std::vector<LandmarkMap::Neighbour> neighbours = map().neighbours(fix.landmarks());
  frame.place(map(), neighbours.empty() ? map().newest() : neighbours.front().keyframe,
              fix.exposure.camera_from_world);
}

void CameraSlam::add_keyframe(const NumberedView& view, const Fix& fix) {
  Stopwatch stage;
  if (objects_) objects_->start(view.view);
  mapper_.add_keyframe(map(), view.view, fix, tracker_->velocity());
  session_.atlas.add_keyframe(*view.view, last_keyframe_);
  if (fix.prior && last_keyframe_) {
    map().links.push_back(
        {*last_keyframe_, map().newest(),
         map().keyframes[*last_keyframe_].exposure.camera_from_world * fix.prior->camera_from_world.inverse(),
         fix.prior->information});
  }
  last_keyframe_ = map().newest();
  if (!session_.frames[view.index].log.lost.empty()) note(view, fix);
  session_.frames[view.index].place(map(), map().newest(), fix.exposure.camera_from_world);
  session_.frames[view.index].sightings = {};
  Mapper::adjust(map());
  session_.mapping_seconds += stage.lap();

  if (objects_) take_objects(*view.view);
  stage.lap();
  close_loops(*view.view);
  tracker_->follow(map().keyframes.back(), map().keyframes.back().unit);
  session_.loop_seconds += stage.lap();

  if (!dense_) return;
  dense_->integrate(view.view->frame, map().newest(),
                    odom_from_world_ * tracker_->camera_from_world().inverse(), tracker_->velocity());
  if (options_.labels == "detections")
    dense_->label(map().newest(), session_.atlas.dense().keyframes.back().objects);
  dense_->store_left(session_.atlas.dense());
  session_.dense_seconds += stage.lap();
}

void CameraSlam::take_objects(const View& view) {
  NeuralMap& saved = session_.atlas.dense();
  saved.keyframes.back().objects = objects_->collect();
  session_.object_seconds = objects_->seconds();
  if (options_.filter_moving)
    mark_movable(map(), view, saved.keyframes.back().objects, saved.sparse.object_classes);
}

void CameraSlam::close_loops(const View& view) {
  const Pose before = map().keyframes.back().exposure.camera_from_world;
  if (!places_.add_keyframe(session_, view)) return;
  odom_from_world_ = odom_from_world_ * before.inverse() * map().keyframes.back().exposure.camera_from_world;
  Mapper::adjust(map());
}

CameraSession CameraSlam::snapshot() const {
  CameraSession session = session_;
  if (dense_) dense_->store_all(session.atlas.dense());
  return session;
}

CameraSession CameraSlam::finish() && {
  if (dense_) dense_->store_all(session_.atlas.dense());
  if (steps_) steps_->collect(session_);
  session_.finished = true;
  return std::move(session_);
}

}  // namespace cairn
