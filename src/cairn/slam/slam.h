#pragma once

#include <optional>

#include "cairn/lidar/bundle_window.h"
#include "cairn/slam/placement.h"
#include "cairn/slam/session.h"
#include "cairn/slam/sketch.h"

namespace cairn {

/// LiDAR SLAM, one prepared scan at a time.
class Slam {
 public:
  /// `map` is empty, or one to extend; scans must then be prepared at its voxel size.
  explicit Slam(const Options& options, NeuralMap map = {});

  /// Returns how the scan fared. Its pose is not final, and so not filled in: see `snapshot`.
  const FrameLog& add(const PreparedScan& scan, const Announce& announce = {});

  /// Empty until a frame is tracked.
  [[nodiscard]] Sketch sketch(const SketchLimits& limits) const;

  /// A copy of all that was done so far, which `conclude` turns into results on any thread.
  [[nodiscard]] Session snapshot() const;

  /// The same without the copy, at the end.
  Session finish() &&;

  /// Give it the samples up to the end of each scan before that scan.
  MotionAid& aid() { return aid_; }

 private:
  Tracking track(const PreparedScan& scan);
  [[nodiscard]] Placement placement(const Tracking& tracking) const;
  void refine(const PreparedScan& scan, const Tracking& tracking);
  void close_loops(const PreparedScan& scan, const Tracking& tracking);

  Options options_;
  std::optional<Pose> initial_pose_;
  Session session_;
  std::optional<Odometry> odometry_;
  MotionAid aid_;
  BundleWindow window_;
  int run_ = 0;
  KeyframeId piece_ = 0;             ///< That of the newest keyframe.
  std::size_t run_first_frame_ = 0;  ///< An index into the session's frames.
  int tracked_in_run_ = 0;
  int lost_in_a_row_ = 0;
};

}  // namespace cairn
