#pragma once

#include <tbb/task_group.h>

#include <memory>

#include "cairn/deepvo/agreement.h"
#include "cairn/deepvo/odometer.h"
#include "cairn/slam/camera_session.h"

namespace cairn {

/// Compares the steps that lead to frames `first` to `end` - 1 with geometry's. Nothing unless both know all.
std::optional<Comparison> compare_steps(const CameraSession& session, std::size_t first, std::size_t end);

/// Runs DeepVO beside one camera's tracker, a frame behind it, until they have disagreed for too long.
class StepRecorder {
 public:
  explicit StepRecorder(Odometer odometer) : odometer_(std::move(odometer)) {}
  StepRecorder(const StepRecorder&) = delete;
  StepRecorder& operator=(const StepRecorder&) = delete;
  ~StepRecorder();

  /// Call it with each view, before that is tracked.
  void add(std::shared_ptr<const View> view, CameraSession& session);

  /// Waits for the last view's step, and records it.
  void collect(CameraSession& session);

 private:
  Odometer odometer_;
  Trust trust_;
  tbb::task_group task_;
  std::optional<Step> step_;
  double seconds_ = 0;
};

}  // namespace cairn
