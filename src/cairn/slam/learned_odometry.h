#pragma once

#include <memory>

#include "cairn/deepvo/odometer.h"
#include "cairn/slam/outcome.h"
#include "cairn/slam/placement.h"
#include "cairn/slam/sketch.h"
#include "cairn/vision/view.h"

namespace cairn {

/// What the network has said of one recording.
struct LearnedSession {
  std::string features;
  std::vector<FrameLog> frames{};
  std::vector<Step> steps{};
};

/// DeepVO alone, one view at a time. Only their images are used.
class LearnedOdometry {
 public:
  /// The map, which will have only keyframes, says that it is of `features`.
  LearnedOdometry(Odometer odometer, std::string features)
      : odometer_(std::move(odometer)), session_{std::move(features)} {}

  /// Its pose is not filled in: see `conclude`.
  const FrameLog& add(const std::shared_ptr<const View>& view, const Announce& announce = {});

  /// It has a path alone.
  [[nodiscard]] Sketch sketch(const SketchLimits& limits) const;

  [[nodiscard]] LearnedSession snapshot() const { return session_; }
  LearnedSession finish() && { return std::move(session_); }

 private:
  Odometer odometer_;
  LearnedSession session_;
  Trajectory path_;  ///< The steps as they came, with no motion across gaps.
};

/// Chains the steps. Where one is missing, a new piece starts.
Outcome conclude(LearnedSession session);

}  // namespace cairn
