#include "cairn/sim/motion_sensors.h"

#include <cmath>

#include "cairn/core/error.h"
#include "cairn/core/random.h"

namespace cairn::sim {
namespace {

double checked_period(double rate_hz) {
  if (!(rate_hz >= 1 && rate_hz <= 10'000)) {
    throw InputError("cannot simulate a sensor at {} Hz; choose 1 to 10000 Hz", rate_hz);
  }
  return 1 / rate_hz;
}

Eigen::Vector3d normal_vector(Random& random) { return {random.normal(), random.normal(), random.normal()}; }

}  // namespace

std::vector<ImuSample> simulate_imu(const Motion& motion, const Imu& imu, std::uint64_t seed) {
  const double period = checked_period(imu.rate_hz);
  const double root = std::sqrt(period);
  const auto world_from_imu = [&](double seconds) {
    return motion.world_from_body(seconds) * imu.body_from_imu;
  };
  const auto velocity = [&](double seconds) -> Eigen::Vector3d {
    constexpr double kHalfStep = 1e-4;
    return (world_from_imu(seconds + kHalfStep).translation() -
            world_from_imu(seconds - kHalfStep).translation()) /
           (2 * kHalfStep);
  };

  Random random(seed, 3);
  Eigen::Vector3d gyro_bias = imu.gyro_bias;
  Eigen::Vector3d accel_bias = imu.accel_bias;
  std::vector<ImuSample> samples(motion.samples(imu.rate_hz));
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double now = static_cast<double>(i) / imu.rate_hz;
    const double start = now - period / 2;
    const double end = now + period / 2;
    const Twist step = log_se3(world_from_imu(start).inverse() * world_from_imu(end));
    const Eigen::Vector3d felt =
        (velocity(end) - velocity(start)) / period + imu.gravity * Eigen::Vector3d::UnitZ();
    samples[i] = {from_seconds(now),
                  step.tail<3>() / period + gyro_bias + imu.gyro_noise / root * normal_vector(random),
                  world_from_imu(now).linear().transpose() * felt + accel_bias +
                      imu.accel_noise / root * normal_vector(random)};
    gyro_bias += imu.gyro_bias_walk * root * normal_vector(random);
    accel_bias += imu.accel_bias_walk * root * normal_vector(random);
  }
  return samples;
}

std::vector<OdometrySample> simulate_odometry(const Motion& motion, const Wheels& wheels,
                                              std::uint64_t seed) {
  const double period = checked_period(wheels.rate_hz);
  const auto world_from_base = [&](double seconds) {
    return motion.world_from_body(seconds) * wheels.body_from_base;
  };

  Random random(seed, 4);
  std::vector<OdometrySample> samples(motion.samples(wheels.rate_hz));
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const double now = static_cast<double>(i) / wheels.rate_hz;
    Twist step = log_se3(world_from_base(now - period).inverse() * world_from_base(now));
    if (wheels.planar) step.segment<3>(2).setZero();
    const double metres = step.head<3>().norm();
    const Eigen::Vector3d noise = std::sqrt(metres) * normal_vector(random);
    step.head<3>() *= 1 + wheels.scale_error;
    step.head<2>() += wheels.slip * noise.head<2>();
    step[5] += wheels.yaw_per_metre * metres + wheels.yaw_noise * noise.z();
    samples[i] = {from_seconds(now), orthonormalized(samples[i - 1].odom_from_base * exp_se3(step))};
  }
  return samples;
}

}  // namespace cairn::sim
