#pragma once

#include <optional>
#include <string>

#include "cairn/core/motion_samples.h"
#include "cairn/motion/credit.h"
#include "cairn/motion/forecast.h"
#include "cairn/motion/mounting.h"
#include "cairn/motion/tracked_step.h"

namespace cairn {

/// Wheel odometry under a tracked sensor. It is believed until it contradicts the tracked motion, since it
/// matters most where that cannot be seen.
class WheelAid {
 public:
  WheelAid(std::string name, const Pose& sensor_from_base)
      : name_(std::move(name)), sensor_from_base_(sensor_from_base) {}

  void add(const OdometrySample& sample);
  [[nodiscard]] std::optional<Forecast> forecast(Stamp last, Stamp stamp) const;
  void learn(const TrackedStep& step);
  [[nodiscard]] std::string verdict() const;

 private:
  [[nodiscard]] std::optional<Pose> motion(Stamp from, Stamp to) const;

  std::string name_;
  Pose sensor_from_base_;
  Trajectory poses_;
  Credit shifts_{kNoticeableShift};
  MountingFit mounting_;
  bool blind_ = false;  ///< Tracking cannot check it now, so a recent slip is forgiven.
};

}  // namespace cairn
