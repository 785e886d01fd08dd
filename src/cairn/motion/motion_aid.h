#pragma once

#include "cairn/motion/imu_aid.h"
#include "cairn/motion/wheel_aid.h"

namespace cairn {

/// All that foretells a sensor's motion, for LiDAR and cameras alike. With no source it foretells nothing.
class MotionAid {
 public:
  std::optional<ImuAid> imu;
  std::optional<WheelAid> wheels;

  void add(const MotionSamples& samples);

  /// From the last tracked pose to `stamp`: the IMU's turn and the wheels' shift, or what there is. `ahead`
  /// is how far beyond `stamp` the path is wanted.
  [[nodiscard]] std::optional<Forecast> forecast(Stamp stamp, Stamp ahead = {}) const;

  /// Takes each tracked pose. See TrackedStep for the flags.
  void learn(const StampedPose& pose, bool metric, bool observed);

  /// The next pose is in another frame of odometry.
  void restart();

  /// A line for each source: used, or set aside and why.
  [[nodiscard]] std::vector<std::string> verdicts() const;

 private:
  std::optional<StampedPose> last_;
  std::optional<Twist> velocity_;
};

}  // namespace cairn
