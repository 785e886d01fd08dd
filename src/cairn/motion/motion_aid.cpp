#include "cairn/motion/motion_aid.h"

namespace cairn {

void MotionAid::add(const MotionSamples& samples) {
  if (imu) std::ranges::for_each(samples.imu, [&](const ImuSample& sample) { imu->add(sample); });
  if (wheels)
    std::ranges::for_each(samples.wheels, [&](const OdometrySample& sample) { wheels->add(sample); });
}

std::optional<Forecast> MotionAid::forecast(Stamp stamp, Stamp ahead) const {
  if (!last_) return std::nullopt;
  std::optional<Forecast> inertial = imu ? imu->forecast(*last_, stamp, stamp + ahead) : std::nullopt;
  std::optional<Forecast> rolled = wheels ? wheels->forecast(last_->stamp, stamp) : std::nullopt;
  if (!inertial) return rolled;
  if (rolled) {
    inertial->last_from_next.translation() = rolled->last_from_next.translation();
    inertial->has_shift = inertial->rolled = true;
  }
  return inertial;
}

void MotionAid::learn(const StampedPose& pose, bool metric, bool observed) {
  if (last_ && pose.stamp <= last_->stamp) restart();
  if (last_) {
    const double seconds = to_seconds(pose.stamp - last_->stamp);
    const TrackedStep step{*last_, pose, exp_se3(velocity_.value_or(Twist::Zero()) * seconds), metric,
                           observed};
    if (imu) imu->learn(step);
    if (wheels) wheels->learn(step);
    velocity_ = log_se3(step.motion()) / seconds;
  }
  last_ = pose;
}

void MotionAid::restart() {
  last_.reset();
  velocity_.reset();
  if (imu) imu->restart();
}

std::vector<std::string> MotionAid::verdicts() const {
  std::vector<std::string> lines;
  if (imu) lines.push_back(imu->verdict());
  if (wheels) lines.push_back(wheels->verdict());
  return lines;
}

}  // namespace cairn
