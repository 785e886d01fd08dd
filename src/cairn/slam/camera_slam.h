#pragma once

#include <memory>
#include <optional>

#include "cairn/blur/deblurrer.h"
#include "cairn/core/options.h"
#include "cairn/dense/dense_mapper.h"
#include "cairn/motion/motion_aid.h"
#include "cairn/slam/camera_places.h"
#include "cairn/slam/camera_present.h"
#include "cairn/slam/camera_session.h"
#include "cairn/slam/learned_steps.h"
#include "cairn/slam/object_watch.h"
#include "cairn/vision/mapper.h"
#include "cairn/vision/starter.h"
#include "cairn/vision/tracker.h"

namespace cairn {

/// RGB-D, stereo or monocular SLAM, one view at a time.
class CameraSlam {
 public:
  /// `map` is empty but for the name of the views' features, or one to go on in.
  CameraSlam(const Rig& rig, const Options& options, NeuralMap map);

  /// For one camera and no loaded map, before the first view: lets DeepVO give the scale and bridge gaps.
  void consult(Odometer odometer, std::optional<double> trained_height) {
    steps_ = std::make_unique<StepRecorder>(std::move(odometer));
    session_.trained_height = trained_height;
  }

  /// Before the first view: finds objects in keyframes, to recognise places by and to distrust what can move.
  void watch(Spotter spotter);

  /// Returns how the view fared so far. Its pose is not final, and so not filled in: see `snapshot`.
  const FrameLog& add(const std::shared_ptr<const View>& view, const Announce& announce = {});

  /// Empty until a view is tracked.
  [[nodiscard]] Sketch sketch(const SketchLimits& limits) const {
    return sketch_of(session_, dense_, limits);
  }

  /// A copy of all that was done so far, which `conclude` turns into results on any thread.
  [[nodiscard]] CameraSession snapshot() const;

  /// The same without the copy, at the end.
  CameraSession finish() &&;

  /// Give it the samples up to each view before that view. Its sensor is the rectified camera.
  MotionAid& aid() { return aid_; }

 private:
  LandmarkMap& map() { return session_.atlas.sparse(); }
  std::optional<Fix> track(std::shared_ptr<const View>& tracked, BlurLog& blur);
  bool track_by_depth(const View& view, const Pose& prediction, Fix& fix) const;
  std::optional<Fix> recover(const NumberedView& view);
  void start_piece(const Starter::Start& start);
  void begin_run(const View& view, const Pose& camera_from_world, std::vector<LandmarkId> seen);
  void track_waiting();
  void note(const NumberedView& view, const Fix& fix);
  void add_keyframe(const NumberedView& view, const Fix& fix);
  void take_objects(const View& view);
  void close_loops(const View& view);

  Options options_;
  std::optional<Pose> initial_pose_;
  CameraSession session_;
  CameraPlaces places_;
  Starter starter_;
  std::optional<Tracker> tracker_;
  MotionAid aid_;
  Mapper mapper_;
  std::optional<Deblurrer> deblurrer_;
  std::optional<DenseMapper> dense_;
  std::unique_ptr<StepRecorder> steps_;
  std::unique_ptr<ObjectWatch> objects_;
  int run_ = 0;
  std::optional<KeyframeId> last_keyframe_;  ///< Of this run.
  Pose odom_from_world_ = Pose::Identity();  ///< Undoes the loops of this run.
};

}  // namespace cairn
