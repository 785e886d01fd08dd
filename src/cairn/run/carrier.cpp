#include "cairn/run/carrier.h"

#include "cairn/core/error.h"
#include "cairn/core/pose_text.h"
#include "cairn/slam/reframe.h"

namespace cairn {

Carrier::Carrier(const Job& job, const Platform& platform, const Rig* rig)
    : sensor_from_base_(parse_pose(job.options.base_pose)), own_origin_(job.map.empty()) {
  if (!job.options.base_frame.empty()) {
    if (sensor_from_base_) throw InputError("give --base-frame or --base-pose, not both");
    sensor_from_base_ = platform.sensor_from(job.options.base_frame);
  }
  Pose facing_forward = Pose::Identity();
  if (rig != nullptr) {
    tracked_from_sensor_.linear() = rig->rectified_from_camera;
    facing_forward.linear() << 0, -1, 0, 0, 0, -1, 1, 0, 0;
  }
  if (const auto* imu = platform.imu()) {
    aid_.imu.emplace(imu->name, imu->sensor_from_source
                                    ? std::optional(tracked_from_sensor_ * *imu->sensor_from_source)
                                    : std::nullopt);
  }
  if (const auto* wheels = platform.wheels())
    aid_.wheels.emplace(wheels->name,
                        tracked_from_sensor_ * wheels->sensor_from_source.value_or(facing_forward));
}

Outcome Carrier::finish(Outcome outcome, const MotionAid& aid) const {
  std::vector<std::string>& notes = outcome.log.notes;
  for (std::string& verdict : aid.verdicts()) notes.push_back(std::move(verdict));

  std::optional<Eigen::Vector3d> up;
  if (aid.imu && own_origin_) {
    Trajectory tracked = outcome.log.trajectory();
    for (StampedPose& pose : tracked)
      pose.world_from_sensor = pose.world_from_sensor * tracked_from_sensor_.inverse();
    up = aid.imu->up(std::move(tracked));
    notes.emplace_back(up ? "z is up, by the IMU"
                          : "the map is not levelled: the IMU gave no steady direction of gravity");
  }
  if (!up && !sensor_from_base_) return outcome;

  Pose base = sensor_from_base();
  if (!outcome.map.sparse.metric && !base.translation().isZero()) {
    notes.emplace_back(
        "one camera's map is not in measured metres, so the poses are turned as the base is, but lie at the "
        "camera");
    base.translation().setZero();
  }
  reframe(outcome, base, own_origin_, up);
  return outcome;
}

}  // namespace cairn
