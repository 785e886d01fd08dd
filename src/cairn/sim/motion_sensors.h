#pragma once

#include <cstdint>
#include <vector>

#include "cairn/core/motion_samples.h"
#include "cairn/sim/motion.h"

/// Sensors that ride on the body of a LiDAR or camera simulation: pass them its `motion()`. Their samples
/// start at 0 and end with the trip. Both functions throw InputError for a rate outside 1 to 10,000 Hz.
namespace cairn::sim {

/// The errors are those of an inexpensive MEMS unit.
struct Imu {
  Pose body_from_imu = Pose::Identity();
  double rate_hz = 200;
  double gravity = 9.81;

  double gyro_noise = 2e-4;                         ///< rad/s/√Hz
  double accel_noise = 2e-3;                        ///< m/s²/√Hz
  double gyro_bias_walk = 2e-5;                     ///< rad/s/√s
  double accel_bias_walk = 1e-3;                    ///< m/s²/√s
  Eigen::Vector3d gyro_bias{0.002, -0.003, 0.001};  ///< At the start.
  Eigen::Vector3d accel_bias{0.04, -0.03, 0.05};
};

struct Wheels {
  Pose body_from_base = Pose::Identity();
  double rate_hz = 50;
  bool planar = true;  ///< Whether it measures only x, y and yaw, as wheels alone do.

  double scale_error = 0.01;     ///< The share by which every distance is too long.
  double yaw_per_metre = 0.001;  ///< A steady pull to the left, in radians.
  double slip = 0.01;            ///< The standard deviation of x and y after 1 m. It grows with the root.
  double yaw_noise = 0.002;      ///< The same for yaw, in radians.
};

/// A sample is the mean over one period, centred on its stamp.
std::vector<ImuSample> simulate_imu(const Motion& motion, const Imu& imu = {}, std::uint64_t seed = 1);

/// The first pose is the identity.
std::vector<OdometrySample> simulate_odometry(const Motion& motion, const Wheels& wheels = {},
                                              std::uint64_t seed = 1);

}  // namespace cairn::sim
