#include "cairn/slam/session.h"

#include <fmt/core.h>

#include <map>

namespace cairn {
namespace {

// Names each keyframe's piece by its lowest keyframe.
std::vector<KeyframeId> label_pieces(const NeuralMap& map) {
  std::vector<KeyframeId> pieces(map.keyframes.size(), ~KeyframeId{0});
  for (KeyframeId id = 0; id < pieces.size(); ++id) {
    if (pieces[id] < id) continue;
    for (const Reached& reached : walk_edges(pieces.size(), map.edges, id)) pieces[reached.keyframe] = id;
  }
  return pieces;
}

KeyframeId main_piece(const Session& session, const std::vector<KeyframeId>& pieces) {
  if (session.atlas.loaded() > 0) return 0;
  std::vector<std::size_t> sizes(pieces.size());
  for (const TrackedFrame& frame : session.frames) {
    if (frame.log.lost.empty()) ++sizes[pieces[frame.keyframe]];
  }
  return std::ranges::max_element(sizes) - sizes.begin();
}

std::vector<LoopLog> accepted_loops(const Session& session) {
  const NeuralMap& map = session.atlas.map();
  std::vector<LoopLog> loops;
  for (const auto& [index, detector] : session.loops) {
    const PoseEdge& edge = map.edges[index];
    if (edge.kind != EdgeKind::kLoop) continue;
    loops.push_back({map.keyframes[edge.b].frame, map.keyframes[edge.a].frame, detector,
                     edge.a < session.atlas.loaded()});
  }
  return loops;
}

}  // namespace

Outcome conclude(Session session) {
  Atlas& atlas = session.atlas;
  atlas.settle();
  const std::vector<KeyframeId> pieces = label_pieces(atlas.map());
  const KeyframeId main = main_piece(session, pieces);

  Outcome outcome;
  std::optional<Pose> origin_from_world;
  if (atlas.loaded() > 0) origin_from_world = Pose::Identity();
  std::map<int, Pose> origin_from_odom;  // By run.
  std::map<KeyframeId, std::size_t> other_index;
  for (std::size_t i = 0; i < session.frames.size(); ++i) {
    const TrackedFrame& frame = session.frames[i];
    FrameLog& log = outcome.log.frames.emplace_back(frame.log);
    SweepPose& sweep = outcome.sweeps.emplace_back(frame.sweep);
    if (!log.lost.empty()) continue;
    const Pose odom_from_sensor = pose_at_stamp(session.frames, i);
    const Pose world_from_sensor = atlas.corrected(frame.keyframe, odom_from_sensor);
    if (pieces[frame.keyframe] != main) {
      const std::size_t index =
          other_index.try_emplace(pieces[frame.keyframe], other_index.size()).first->second;
      outcome.other_pieces.resize(other_index.size());
      outcome.other_pieces[index].push_back({log.stamp, world_from_sensor});
      log.lost = fmt::format("tracked in piece {}, which never met {}", index + 1,
                             atlas.loaded() > 0 ? "the loaded map" : "the main one");
      continue;
    }
    if (origin_from_world) {
      log.world_from_sensor = *origin_from_world * world_from_sensor;
    } else {
      origin_from_world = world_from_sensor.inverse();
    }
    log.before_loops =
        origin_from_odom.try_emplace(frame.run, log.world_from_sensor * odom_from_sensor.inverse())
            .first->second *
        odom_from_sensor;
    sweep.field_from_sensor =
        *origin_from_world * atlas.corrected(frame.keyframe, frame.sweep.field_from_sensor);
  }
  outcome.log.loops = accepted_loops(session);
  outcome.log.stages = {{"tracking", session.tracking_seconds},
                        {"mapping", session.mapping_seconds},
                        {"loops", session.loop_seconds}};
  outcome.map = std::move(atlas).release(main, origin_from_world.value_or(Pose::Identity()));
  return outcome;
}

}  // namespace cairn
