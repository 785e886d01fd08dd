#pragma once

#include <optional>

#include "cairn/loops/verification.h"
#include "cairn/slam/outcome.h"
#include "cairn/slam/placement.h"
#include "cairn/slam/sketch.h"
#include "cairn/slam/track.h"

namespace cairn {

/// Finds and tracks a sensor in a saved map, which it never changes. Odometry carries the sensor from scan to
/// scan, and a scan gets a pose only if the map confirms it.
class Localizer {
 public:
  /// Scans must be prepared at the map's voxel size.
  Localizer(const Options& options, NeuralMap map);

  const FrameLog& add(const PreparedScan& scan, const Announce& announce = {});

  [[nodiscard]] Sketch sketch(const SketchLimits& limits) const;

  /// The results so far, without the map.
  [[nodiscard]] Outcome snapshot() const;

  Outcome finish() &&;

  MotionAid& aid() { return aid_; }

 private:
  Tracking advance(const PreparedScan& scan);
  std::optional<Registration> follow(const Probe& probe, const Pose& world_from_sensor);
  [[nodiscard]] std::optional<Match> search(const Probe& probe, const Tracking& tracking) const;

  Options options_;
  NeuralMap map_;
  std::optional<Odometry> odometry_;
  MotionAid aid_;
  std::optional<Pose> world_from_odom_;  ///< From the last confirmed scan, or the user.
  std::optional<Pose> last_confirmed_;
  bool confirmed_in_run_ = false;
  int run_ = 0;
  int misses_ = 0;
  std::optional<NeuralField> field_;  ///< The map around `field_keyframe_`, in its frame.
  KeyframeId field_keyframe_ = 0;
  std::vector<TrackedFrame> frames_;
  double odometry_seconds_ = 0;
  double localising_seconds_ = 0;
};

}  // namespace cairn
