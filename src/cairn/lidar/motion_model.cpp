#include "cairn/lidar/motion_model.h"

namespace cairn {

double MotionModel::elapsed(Stamp stamp) const {
  return stamp > last_.stamp ? to_seconds(stamp - last_.stamp) : step_seconds_;
}

void MotionModel::update(Stamp stamp, const Pose& odom_from_sensor) {
  constexpr double kMemory = 0.1;
  if (poses_ > 0) {
    const double seconds = elapsed(stamp);
    const Twist step = log_se3(last_.world_from_sensor.inverse() * odom_from_sensor);
    if (poses_ > 1) {
      const auto error = [&](const Twist& guess) { return std::min((guess - step).head<3>().norm(), 1.0); };
      timed_error_ += kMemory * (error(step_ * seconds / step_seconds_) - timed_error_);
      repeat_error_ += kMemory * (error(step_) - repeat_error_);
      const Twist acceleration = (step / seconds - step_ / step_seconds_) * 2 / (seconds + step_seconds_);
      acceleration_squared_ += kMemory * (acceleration.cwiseAbs2() - acceleration_squared_);
    }
    step_ = step;
    step_seconds_ = seconds;
  }
  last_ = {stamp, odom_from_sensor};
  ++poses_;
}

std::vector<Twist> MotionModel::guesses(Stamp stamp) const {
  const double ratio = elapsed(stamp) / step_seconds_;
  // No speed lasts through a gap this long: the clock jumped, or the sensor stood still.
  if (ratio > 200) return {step_, Twist::Zero()};
  std::vector<Twist> guesses{step_ * ratio, step_};
  if (repeat_error_ < timed_error_ || ratio > 50) std::swap(guesses[0], guesses[1]);
  if (ratio > 0.7 && ratio < 1.4) return {guesses[0]};
  // Scans that have all along come at even distances do not follow the clock.
  if (repeat_error_ < timed_error_ / 2 && timed_error_ > 0.1 * step_.head<3>().norm())
    return {step_, Twist::Zero()};
  if (ratio > 2.5) {
    guesses.emplace_back(Twist::Zero());
    guesses.push_back(step_ * ratio);
    guesses.back().tail<3>().setZero();  // A turn seldom lasts through a long gap.
  }
  return guesses;
}

Twist MotionModel::acceleration() const {
  const Twist floor{1, 1, 1, 0.2, 0.2, 0.2};  // m/s^2, rad/s^2
  Twist usual = (acceleration_squared_ + floor.cwiseAbs2()).cwiseSqrt();
  usual.head<3>() = usual.head<3>().cwiseMin(5);
  return usual;
}

}  // namespace cairn
