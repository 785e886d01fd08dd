#include "cairn/run/present.h"

#include "cairn/map/upright.h"

namespace cairn {

std::unique_lock<std::mutex> Present::hold() const {
  const std::lock_guard turn(turnstile_);
  return std::unique_lock(mutex_);
}

void Present::add(const MotionSamples& samples) {
  constexpr double kKeptEachSample = 0.99;
  if (run_ || !setup_.sensor_from_imu) return;
  for (const ImuSample& sample : samples.imu)
    up_ = kKeptEachSample * up_ + setup_.sensor_from_imu->linear() * sample.acceleration;
}

const Estimate& Present::add(const Placement& placement) {
  latest_.frame = placement.frame;
  latest_.stamp = placement.stamp;
  latest_.lost = placement.lost;
  latest_.metric = placement.metric;
  if (!run_) latest_.placed = !setup_.loaded_map;
  if (!placement.lost.empty()) return latest_;

  const Pose base = sensor_from_base();
  if (!run_ && !up_.isZero()) {
    latest_.odom_from_sensor = latest_.world_from_sensor =
        Pose(shortest_turn_to_z(base.linear().transpose() * up_.normalized()));
  }
  const Pose run_from_base = placement.odom_from_sensor * base;
  if (std::exchange(run_, placement.run) != placement.run)
    odom_from_run_ = latest_.odom_from_sensor * run_from_base.inverse();
  const Pose odom = orthonormalized(odom_from_run_ * run_from_base);
  Pose world = latest_.world_from_sensor * latest_.odom_from_sensor.inverse() * odom;

  latest_.placed = !setup_.loaded_map || placement.piece == KeyframeId{0};
  if (placement.piece) {
    // A new piece lies wherever odometry has got to, until a loop ties it to an older one.
    const Pose piece_from_base = placement.piece_from_sensor * base;
    const bool of_map = setup_.loaded_map && latest_.placed;
    const auto known = world_from_piece_.try_emplace(
        *placement.piece, of_map ? Pose::Identity() : world * piece_from_base.inverse());
    world = known.first->second * piece_from_base;
  }
  latest_.odom_from_sensor = odom;
  latest_.world_from_sensor = orthonormalized(world);
  const Matrix6d carry = adjoint(base.inverse());
  latest_.covariance = carry * placement.covariance * carry.transpose();
  return latest_;
}

void Present::close() {
  const std::unique_lock lock = hold();
  sketcher_ = nullptr;
}

Sketch Present::sketch(std::size_t most_poses, std::size_t most_points) const {
  const std::unique_lock lock = hold();
  if (!sketcher_) return {};
  Sketch sketch = sketcher_({most_poses, most_points});
  const auto known = world_from_piece_.find(sketch.piece);
  const Pose world_from_piece = known == world_from_piece_.end() ? Pose::Identity() : known->second;
  for (StampedPose& pose : sketch.path)
    pose.world_from_sensor = world_from_piece * pose.world_from_sensor * sensor_from_base();
  for (Keyframe& keyframe : sketch.map.keyframes)
    keyframe.world_from_sensor = world_from_piece * keyframe.world_from_sensor;
  return sketch;
}

// Metres mean nothing in one camera's map.
Pose Present::sensor_from_base() const {
  return latest_.metric ? setup_.sensor_from_base : Pose(setup_.sensor_from_base.linear());
}

}  // namespace cairn
