#include "cairn/motion/imu_aid.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cairn {
namespace {

constexpr double kSamplesKept = 10;  // Seconds, as are the next three.
constexpr double kBiasMemory = 20;
constexpr double kFilterSettles = 0.3;
constexpr double kLongestCoast = 2;        // Unchecked, an accelerometer soon runs away.
constexpr double kLargestGyroBias = 0.15;  // rad/s

}  // namespace

void ImuAid::add(const ImuSample& sample) {
  if (!samples_.empty() && sample.stamp <= samples_.back().stamp) samples_.clear();
  samples_.push_back(sample);
  while (to_seconds(sample.stamp - samples_.front().stamp) > kSamplesKept) samples_.pop_front();
}

Pose ImuAid::last_from_next(const Pose& odom_from_last, const ImuDelta& delta) const {
  Pose step(delta.turn);
  const Eigen::Matrix3d orientation = odom_from_last.linear() * sensor_from_imu_.linear();
  if (filter_) step.translation() = orientation.transpose() * filter_->shift(orientation, delta);
  return sensor_from_imu_ * step * sensor_from_imu_.inverse();
}

std::optional<Forecast> ImuAid::forecast(const StampedPose& last, Stamp stamp, Stamp end) const {
  if (!turns_.earned() || stamp <= last.stamp) return std::nullopt;
  const std::vector<ImuDelta> deltas = preintegrate(samples_, gyro_bias_, last.stamp, end);
  if (deltas.back().stamp < end) return std::nullopt;
  Forecast forecast;
  forecast.has_shift = forecast.path_has_shift = filter_ && filter_seconds_ > kFilterSettles &&
                                                 shifts_.earned() &&
                                                 unobserved_seconds_ + deltas.back().seconds < kLongestCoast;
  for (const ImuDelta& delta : deltas) {
    forecast.path.push_back({delta.stamp, last_from_next(last.world_from_sensor, delta)});
    if (!forecast.has_shift) forecast.path.back().world_from_sensor.translation().setZero();
  }
  forecast.last_from_next = pose_at(forecast.path, stamp);
  return forecast;
}

void ImuAid::learn(const TrackedStep& step) {
  const ImuDelta delta = preintegrate(samples_, gyro_bias_, step.from.stamp, step.to.stamp).back();
  if (delta.stamp != step.to.stamp || delta.seconds <= 0) return restart();
  learn_shift(step, delta);
  learn_turn(step, delta);
}

void ImuAid::learn_turn(const TrackedStep& step, const ImuDelta& delta) {
  const Eigen::Matrix3d mount = sensor_from_imu_.linear();
  const Eigen::Vector3d tracked = turn_of(step.motion().linear());
  const Eigen::Vector3d own = delta.turn_sum.norm() > 3 ? delta.turn_sum : turn_of(delta.turn);
  const Eigen::Vector3d miss = own - mount.transpose() * tracked;
  if (miss.norm() < kLargestGyroBias * delta.seconds) {
    bias_seconds_ = std::min(bias_seconds_ + delta.seconds, kBiasMemory);
    gyro_bias_ += miss / bias_seconds_;
  }
  if (!turns_.add(tracked, mount * own, turn_of(step.steady.linear()))) return;
  used_turns_ += turns_.earned() ? 1 : 0;
  mounting_.add(tracked, own);

  const std::optional<Eigen::Matrix3d> found = mounted_ ? std::nullopt : mounting_.rotation();
  if (!found || turn_of(*found * mount.transpose()).norm() < (mounting_found_ ? 0 : 3 * kDegree)) return;
  sensor_from_imu_.linear() = *found;
  if (std::exchange(mounting_found_, true)) return;
  // All that was learned with the wrong one is void.
  turns_ = Credit(kNoticeableTurn);
  shifts_ = Credit(kNoticeableShift);
  gyro_bias_.setZero();
  bias_seconds_ = 1;
  used_turns_ = 0;
  plumbs_.clear();
  restart();
}

void ImuAid::learn_shift(const TrackedStep& step, const ImuDelta& delta) {
  const Pose odom_from_imu = step.from.world_from_sensor * sensor_from_imu_;
  if (!filter_) {
    filter_.emplace(odom_from_imu, delta.velocity);
    filter_seconds_ = 0;
  }
  if (step.metric && filter_seconds_ > kFilterSettles) {
    shifts_.add(step.motion().translation(), last_from_next(step.from.world_from_sensor, delta).translation(),
                step.steady.translation());
  }
  filter_->advance(odom_from_imu.linear(), delta);
  if (step.metric) {
    filter_->see_position((step.to.world_from_sensor * sensor_from_imu_).translation());
  } else {
    filter_->assume_bounded_speed(delta.seconds);
  }
  filter_seconds_ += delta.seconds;
  unobserved_seconds_ = step.observed ? 0 : unobserved_seconds_ + delta.seconds;

  // An accelerometer in other units, or with other axes than the gyroscope's, finds no steady gravity of 1 g.
  const Eigen::Vector3d gravity = filter_->gravity();
  if (std::abs(gravity.norm() - 9.81) > 1 || filter_->bias().norm() > 1) return;
  plumbs_.push_back({step.to.stamp, step.to.world_from_sensor.linear().transpose() * gravity /
                                        -filter_->gravity_variance()});
}

std::optional<Eigen::Vector3d> ImuAid::up(Trajectory trajectory) const {
  if (turns_.mostly_wrong() || (!mounted_ && used_turns_ == 0)) return std::nullopt;
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  double lengths = 0;
  std::ranges::stable_sort(trajectory, {}, &StampedPose::stamp);
  for (const Plumb& plumb : plumbs_) {
    const auto after = std::ranges::lower_bound(trajectory, plumb.stamp, {}, &StampedPose::stamp);
    // Frames of other pieces fall in gaps of the trajectory.
    if (after == trajectory.begin() || after == trajectory.end() ||
        to_seconds(after->stamp - (after - 1)->stamp) > 1)
      continue;
    sum += pose_at(trajectory, plumb.stamp).linear() * plumb.up;
    lengths += plumb.up.norm();
  }
  if (!(sum.norm() > 0.995 * lengths)) return std::nullopt;
  return sum.normalized();
}

std::string ImuAid::verdict() const {
  if (turns_.mostly_wrong())
    return fmt::format("IMU {} was set aside: {}", name_,
                       mounting_.fault(sensor_from_imu_.linear(), "--imu-pose"));
  if (used_turns_ == 0)
    return fmt::format(
        "IMU {} did not help tracking: it foretold no turn better than a constant velocity; if there were "
        "turns, check its clock",
        name_);
  const Eigen::Quaterniond q(sensor_from_imu_.linear());
  return fmt::format(
      "IMU {}: used for {} of {} turning frames; gyroscope bias {:.4f} {:.4f} {:.4f} rad/s{}{}", name_,
      used_turns_, turns_.steps(), gyro_bias_.x(), gyro_bias_.y(), gyro_bias_.z(),
      mounting_found_ ? fmt::format("; found to be turned by the quaternion {:.3f},{:.3f},{:.3f},{:.3f}",
                                    q.x(), q.y(), q.z(), q.w())
                      : "",
      shifts_.mostly_wrong() ? "; its accelerometer was set aside: check its axes and units" : "");
}

}  // namespace cairn
