#pragma once

#include <vector>

#include "cairn/map/pose_solver.h"

namespace cairn {

/// Predicts the next pose from the last ones. Poses are at the middle of their sweeps.
class MotionModel {
 public:
  void update(Stamp stamp, const Pose& odom_from_sensor);

  /// How many poses it has seen.
  [[nodiscard]] std::size_t poses() const { return poses_; }
  [[nodiscard]] const StampedPose& last() const { return last_; }

  /// Seconds since the last pose. Across a jump back of the clock, one ordinary step.
  [[nodiscard]] double elapsed(Stamp stamp) const;

  /// The motions since the last pose that are worth trying, likeliest first. There are several after an
  /// uneven gap, which may be dropped scans, or scans kept by distance, or a stop.
  [[nodiscard]] std::vector<Twist> guesses(Stamp stamp) const;

  /// The usual acceleration along each axis, with a floor.
  [[nodiscard]] Twist acceleration() const;

 private:
  std::size_t poses_ = 0;
  StampedPose last_;
  Twist step_ = Twist::Zero();
  double step_seconds_ = 0.1;
  double timed_error_ = 0;   ///< Of keeping the velocity, in metres.
  double repeat_error_ = 0;  ///< Of repeating the step.
  Twist acceleration_squared_ = Twist::Constant(9);
};

}  // namespace cairn
