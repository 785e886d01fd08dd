#include "cairn/sim/motion_sensors.h"

#include <gmock/gmock.h>

#include "cairn/sim/scenario.h"
#include "cairn/sim/world.h"
#include "refusal.h"

namespace cairn::sim {
namespace {

Pose askew() { return exp_se3((Twist() << 0.3, -0.2, 0.5, 0.4, -1.1, 2).finished()); }

Imu perfect_imu() {
  return {.gyro_noise = 0,
          .accel_noise = 0,
          .gyro_bias_walk = 0,
          .accel_bias_walk = 0,
          .gyro_bias = Eigen::Vector3d::Zero(),
          .accel_bias = Eigen::Vector3d::Zero()};
}

Motion straight(double speed, double duration) {
  return {[speed](double seconds) { return upright({speed * seconds, 0}); }, duration};
}

TEST(Imu, IntegratesToTheTruthInEveryScene) {
  Imu imu = perfect_imu();
  imu.body_from_imu = askew();
  const double period = 1 / imu.rate_hz;
  for (const std::string& scene : scene_names()) {
    const Motion motion = make_world({.scene = scene, .length_m = scene == "town" ? 150.0 : 12.0}).sensor;
    const auto truth = [&](double seconds) { return motion.world_from_body(seconds) * imu.body_from_imu; };
    const std::vector<ImuSample> samples = simulate_imu(motion, imu);
    Pose pose = truth(-period / 2);
    Eigen::Vector3d velocity =
        (truth(1e-4 - period / 2).translation() - truth(-1e-4 - period / 2).translation()) / 2e-4;
    for (const ImuSample& sample : samples) {
      const Eigen::AngleAxisd half_turn(sample.angular_velocity.norm() * period / 2,
                                        sample.angular_velocity.normalized());
      pose.rotate(half_turn);
      const Eigen::Vector3d gain =
          period * (pose.linear() * sample.acceleration - Eigen::Vector3d(0, 0, 9.81));
      pose.rotate(half_turn);
      pose.translation() += period * (velocity + gain / 2);
      velocity += gain;
    }
    EXPECT_NEAR(to_seconds(samples.back().stamp), motion.duration, 1.01 * period);
    const Twist error = log_se3(truth(to_seconds(samples.back().stamp) + period / 2).inverse() * pose);
    EXPECT_LT(error.head<3>().norm(), 0.01) << scene;
    EXPECT_LT(error.tail<3>().norm(), 1e-8) << scene;
  }
}

TEST(Imu, AtRestReadsGravityItsBiasAndItsNoise) {
  const Imu imu{.rate_hz = 400, .gyro_bias_walk = 0, .accel_bias_walk = 0};
  const std::vector<ImuSample> samples = simulate_imu(straight(0, 10), imu);
  ASSERT_EQ(samples.size(), 4001);
  Eigen::Array2Xd z(2, samples.size());
  for (int i = 0; i < z.cols(); ++i) z.col(i) << samples[i].angular_velocity.z(), samples[i].acceleration.z();
  const Eigen::Array2d mean = z.rowwise().mean();
  const Eigen::Array2d spread = (z.colwise() - mean).square().rowwise().mean().sqrt();
  EXPECT_NEAR(mean[0], imu.gyro_bias.z(), 2e-4);
  EXPECT_NEAR(mean[1], 9.81 + imu.accel_bias.z(), 2e-3);
  EXPECT_NEAR(spread[0], 20 * imu.gyro_noise, imu.gyro_noise);
  EXPECT_NEAR(spread[1], 20 * imu.accel_noise, imu.accel_noise);
}

TEST(Imu, BiasWandersWithTheRootOfTime) {
  Imu imu = perfect_imu();
  imu.rate_hz = 5;
  imu.gyro_bias_walk = 0.01;
  double squares = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    squares += simulate_imu(straight(0, 4), imu, seed).back().angular_velocity.squaredNorm();
  }
  EXPECT_NEAR(std::sqrt(squares / 300), 0.02, 0.003);
}

TEST(WheelOdometry, WithoutErrorsFollowsTheTruth) {
  const Motion motion = make_gallery(1, 0).sensor;
  const Wheels wheels{.body_from_base = askew(),
                      .planar = false,
                      .scale_error = 0,
                      .yaw_per_metre = 0,
                      .slip = 0,
                      .yaw_noise = 0};
  const OdometrySample last = simulate_odometry(motion, wheels).back();
  const Pose end = motion.world_from_body(0) * askew() * last.odom_from_base;
  EXPECT_TRUE(within(end, motion.world_from_body(to_seconds(last.stamp)) * askew(), 1e-6, 1e-6));
}

TEST(WheelOdometry, StaysInItsPlaneAndNearTheTruth) {
  const Motion motion = make_gallery(1, 0).sensor;
  const OdometrySample last = simulate_odometry(motion).back();
  EXPECT_EQ(last.odom_from_base.translation().z(), 0);
  const Pose truth = motion.world_from_body(0).inverse() * motion.world_from_body(to_seconds(last.stamp));
  EXPECT_TRUE(within(last.odom_from_base, truth, 0.4, 6 * kDegree));
}

TEST(WheelOdometry, DriftsWithDistanceButNotAtRest) {
  const Pose end = simulate_odometry(straight(2, 5), {.slip = 0, .yaw_noise = 0}).back().odom_from_base;
  EXPECT_NEAR(end.translation().x(), 10.1, 1e-3);
  EXPECT_NEAR(log_se3(end)[5], 0.01, 1e-6);
  EXPECT_TRUE(simulate_odometry(straight(0, 5)).back().odom_from_base.isApprox(Pose::Identity()));
  EXPECT_THAT(refusal([] { simulate_odometry(straight(0, 5), {.rate_hz = 0}); }),
              testing::HasSubstr("1 to 10000 Hz"));
}

}  // namespace
}  // namespace cairn::sim
