#pragma once

#include <Eigen/Core>
#include <algorithm>

namespace cairn {

/// How well a source has lately foretold the tracked turns, or the shifts.
class Credit {
 public:
  /// Steps under `noticeable` say nothing, so credit lasts through a rest.
  explicit Credit(double noticeable) : noticeable_(noticeable) {}

  /// `steady` is the step that a constant velocity would have given. Returns whether this step counted.
  bool add(const Eigen::Vector3d& tracked, const Eigen::Vector3d& foretold, const Eigen::Vector3d& steady) {
    constexpr double kKept = 0.93;
    if (std::max(tracked.norm(), foretold.norm()) < noticeable_) return false;
    size_ = kKept * size_ + tracked.squaredNorm();
    error_ = kKept * error_ + (foretold - tracked).squaredNorm();
    rival_ = kKept * rival_ + (steady - tracked).squaredNorm() + 0.1 * noticeable_ * noticeable_;
    ++steps_;
    good_steps_ += plausible() ? 1 : 0;
    return true;
  }

  /// It has erred by a small part of the motion, if it has been tried at all.
  [[nodiscard]] bool plausible() const { return error_ <= 0.1 * size_; }

  /// It has been tried, and does about as well as a constant velocity, or better.
  [[nodiscard]] bool earned() const { return steps_ >= 3 && plausible() && error_ < 1.2 * rival_; }

  [[nodiscard]] bool mostly_wrong() const { return steps_ >= 5 && 2 * good_steps_ < steps_; }
  [[nodiscard]] int steps() const { return steps_; }

 private:
  double noticeable_;
  double size_ = 0;
  double error_ = 0;
  double rival_ = 0;
  int steps_ = 0;
  int good_steps_ = 0;
};

}  // namespace cairn
