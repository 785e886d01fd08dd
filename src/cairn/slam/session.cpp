#include "cairn/slam/session.h"

namespace cairn {

Outcome conclude(Session session) {
  Atlas& atlas = session.atlas;
  atlas.settle();
  std::vector<PlacedFrame> frames;
  std::vector<SweepPose> sweeps;  // At first, relative to the pose at the frame's stamp.
  for (std::size_t i = 0; i < session.frames.size(); ++i) {
    const TrackedFrame& frame = session.frames[i];
    PlacedFrame& placed = frames.emplace_back(PlacedFrame{frame.log, frame.keyframe, frame.run});
    SweepPose& sweep = sweeps.emplace_back(frame.sweep);
    if (!frame.log.lost.empty()) continue;
    placed.odom_from_sensor = pose_at_stamp(session.frames, i);
    placed.world_from_sensor = atlas.corrected(frame.keyframe, placed.odom_from_sensor);
    sweep.field_from_sensor =
        placed.world_from_sensor.inverse() * atlas.corrected(frame.keyframe, sweep.field_from_sensor);
  }
  const std::size_t loaded = atlas.loaded();
  Outcome outcome = assemble(std::move(atlas).release(), loaded, frames, session.loops);
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    sweeps[i].field_from_sensor = outcome.log.frames[i].world_from_sensor * sweeps[i].field_from_sensor;
  outcome.sweeps = std::move(sweeps);
  outcome.log.stages = {{"tracking", session.tracking_seconds},
                        {"mapping", session.mapping_seconds},
                        {"loops", session.loop_seconds}};
  return outcome;
}

}  // namespace cairn
