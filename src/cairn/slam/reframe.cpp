#include "cairn/slam/reframe.h"

#include "cairn/map/upright.h"

namespace cairn {

void reframe(Outcome& outcome, const Pose& sensor_from_base, bool new_origin,
             const std::optional<Eigen::Vector3d>& up) {
  Pose new_from_old = new_origin ? sensor_from_base.inverse() : Pose::Identity();
  if (new_origin && up) new_from_old.prerotate(shortest_turn_to_z(new_from_old.linear() * *up));
  for (FrameLog& frame : outcome.log.frames) {
    for (Pose* pose : {&frame.world_from_sensor, &frame.before_loops})
      *pose = new_from_old * *pose * sensor_from_base;
  }
  for (Trajectory& piece : outcome.other_pieces) {
    for (StampedPose& pose : piece) pose.world_from_sensor = pose.world_from_sensor * sensor_from_base;
  }
  for (SweepPose& sweep : outcome.sweeps) sweep.field_from_sensor = new_from_old * sweep.field_from_sensor;
  for (ObjectLog& object : outcome.log.objects) object.position = new_from_old * object.position;
  for (Keyframe& keyframe : outcome.map.keyframes)
    keyframe.world_from_sensor = new_from_old * keyframe.world_from_sensor;
}

}  // namespace cairn
