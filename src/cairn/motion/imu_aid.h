#pragma once

#include <optional>
#include <string>

#include "cairn/motion/credit.h"
#include "cairn/motion/forecast.h"
#include "cairn/motion/inertial_filter.h"
#include "cairn/motion/mounting.h"
#include "cairn/motion/tracked_step.h"

namespace cairn {

/// An IMU beside a tracked sensor. Its gyroscope and its accelerometer are each used only while they foretell
/// the tracked motion.
class ImuAid {
 public:
  /// A mounting that is not given is taken to be the identity, until the motion shows a better rotation.
  ImuAid(std::string name, const std::optional<Pose>& sensor_from_imu)
      : name_(std::move(name)),
        sensor_from_imu_(sensor_from_imu.value_or(Pose::Identity())),
        mounted_(sensor_from_imu.has_value()) {}

  void add(const ImuSample& sample);

  /// From the last tracked pose to `stamp`, with a path that goes on until `end`.
  [[nodiscard]] std::optional<Forecast> forecast(const StampedPose& last, Stamp stamp, Stamp end) const;

  void learn(const TrackedStep& step);

  /// The frame of odometry has changed.
  void restart() { filter_.reset(); }

  /// Against gravity, in the frame of the sensor's final `trajectory`, unless the IMU cannot be believed.
  [[nodiscard]] std::optional<Eigen::Vector3d> up(Trajectory trajectory) const;

  [[nodiscard]] std::string verdict() const;

 private:
  struct Plumb {
    Stamp stamp;
    Eigen::Vector3d up;  ///< In the sensor's frame, and longer the better it is known.
  };

  void learn_turn(const TrackedStep& step, const ImuDelta& delta);
  void learn_shift(const TrackedStep& step, const ImuDelta& delta);
  [[nodiscard]] Pose last_from_next(const Pose& odom_from_last, const ImuDelta& delta) const;

  std::string name_;
  Pose sensor_from_imu_;
  bool mounted_;
  bool mounting_found_ = false;
  std::deque<ImuSample> samples_;
  Eigen::Vector3d gyro_bias_ = Eigen::Vector3d::Zero();
  double bias_seconds_ = 1;  ///< That it is the mean over.
  std::optional<InertialFilter> filter_;
  double filter_seconds_ = 0;
  double unobserved_seconds_ = 0;
  Credit turns_{kNoticeableTurn};
  Credit shifts_{kNoticeableShift};
  MountingFit mounting_;
  int used_turns_ = 0;
  std::vector<Plumb> plumbs_;
};

}  // namespace cairn
