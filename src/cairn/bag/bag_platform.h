#pragma once

#include "cairn/bag/frame_tree.h"
#include "cairn/core/options.h"
#include "cairn/io/platform.h"

namespace cairn::bag {

/// The sensor that the mountings refer to.
struct TrackedSensor {
  std::string topic;
  std::string frame;
  TimeSpan times;
  std::optional<Pose> sensor_from_imu{};  ///< From a calibration file, which overrules tf.
  Stamp imu_time_shift{};                 ///< The IMU's clock less the sensor's.
};

/// Gives `platform` the bag's IMU, wheel odometry and frames. `bag` and `tree` must outlive their use.
void fill_platform(Platform& platform, Bag& bag, FrameTree& tree, const TrackedSensor& sensor,
                   const Options& options);

}  // namespace cairn::bag
