#include "cairn/motion/wheel_aid.h"

#include <fmt/core.h>

#include <algorithm>

namespace cairn {
namespace {

constexpr double kPosesKept = 30;  // Seconds.
constexpr double kLongestPeriod = 0.5;
constexpr double kFastest = 70;  // m/s. Beyond it, the odometry was reset.

}  // namespace

void WheelAid::add(const OdometrySample& sample) {
  if (!poses_.empty()) {
    const double period = to_seconds(sample.stamp - poses_.back().stamp);
    const double length =
        (sample.odom_from_base.translation() - poses_.back().world_from_sensor.translation()).norm();
    if (period <= 0 || period > kLongestPeriod || length > kFastest * period + 0.1) poses_.clear();
  }
  poses_.push_back({sample.stamp, sample.odom_from_base});
  if (to_seconds(sample.stamp - poses_.front().stamp) > kPosesKept)
    poses_.erase(poses_.begin(), poses_.begin() + std::ssize(poses_) / 2);
}

std::optional<Pose> WheelAid::motion(Stamp from, Stamp to) const {
  if (poses_.empty() || from < poses_.front().stamp || to > poses_.back().stamp || to <= from)
    return std::nullopt;
  return sensor_from_base_ * pose_at(poses_, from).inverse() * pose_at(poses_, to) *
         sensor_from_base_.inverse();
}

std::optional<Forecast> WheelAid::forecast(Stamp last, Stamp stamp) const {
  const std::optional<Pose> step =
      (blind_ ? !shifts_.mostly_wrong() : shifts_.plausible()) ? motion(last, stamp) : std::nullopt;
  return step ? std::optional(Forecast{*step, true, true}) : std::nullopt;
}

void WheelAid::learn(const TrackedStep& step) {
  blind_ = !step.observed;
  const std::optional<Pose> own =
      step.metric && step.observed ? motion(step.from.stamp, step.to.stamp) : std::nullopt;
  if (own && shifts_.add(step.motion().translation(), own->translation(), step.steady.translation()))
    mounting_.add(step.motion().translation(), sensor_from_base_.linear().transpose() * own->translation());
}

std::string WheelAid::verdict() const {
  if (!shifts_.mostly_wrong()) return fmt::format("wheel odometry {}: used to predict the motion", name_);
  return fmt::format("wheel odometry {} was set aside: {}", name_,
                     mounting_.fault(sensor_from_base_.linear(), "--odometry-pose"));
}

}  // namespace cairn
