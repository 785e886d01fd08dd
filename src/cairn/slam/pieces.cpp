#include "cairn/slam/pieces.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

namespace cairn {
namespace {

KeyframeId largest_piece(const std::vector<PlacedFrame>& frames, const std::vector<KeyframeId>& pieces) {
  std::vector<std::size_t> sizes(pieces.size());
  for (const PlacedFrame& frame : frames) {
    if (frame.log.lost.empty()) ++sizes[pieces[frame.keyframe]];
  }
  return std::ranges::max_element(sizes) - sizes.begin();
}

void renumber_from(KeyframeId first, NeuralMap& map) {
  const std::size_t count = map.keyframes.size();
  const auto renumber = [&](KeyframeId& id) { id = (id + count - first) % count; };
  std::rotate(map.keyframes.begin(), map.keyframes.begin() + first, map.keyframes.end());
  for (PoseEdge& edge : map.edges) {
    renumber(edge.a);
    renumber(edge.b);
  }
  for (MapLandmark& landmark : map.sparse.landmarks) std::ranges::for_each(landmark.seen_by, renumber);
}

}  // namespace

Outcome assemble(NeuralMap map, std::size_t loaded, const std::vector<PlacedFrame>& frames,
                 const std::vector<FoundLoop>& loops) {
  const std::vector<KeyframeId> pieces = label_pieces(map.keyframes.size(), map.edges);
  const KeyframeId main = loaded > 0 ? 0 : largest_piece(frames, pieces);

  Outcome outcome;
  std::optional<Pose> origin_from_world;
  if (loaded > 0) origin_from_world = Pose::Identity();
  std::map<int, Pose> origin_from_odom;  // By run.
  std::map<KeyframeId, std::size_t> other_index;
  for (const PlacedFrame& frame : frames) {
    FrameLog& log = outcome.log.frames.emplace_back(frame.log);
    if (!log.lost.empty()) continue;
    if (pieces[frame.keyframe] != main) {
      const std::size_t index =
          other_index.try_emplace(pieces[frame.keyframe], other_index.size()).first->second;
      outcome.other_pieces.resize(other_index.size());
      outcome.other_pieces[index].push_back({log.stamp, frame.world_from_sensor});
      log.lost = fmt::format("tracked in piece {}, which never met {}", index + 1,
                             loaded > 0 ? "the loaded map" : "the main one");
      continue;
    }
    if (origin_from_world) {
      log.world_from_sensor = *origin_from_world * frame.world_from_sensor;
    } else {
      origin_from_world = frame.world_from_sensor.inverse();
    }
    log.before_loops =
        origin_from_odom.try_emplace(frame.run, log.world_from_sensor * frame.odom_from_sensor.inverse())
            .first->second *
        frame.odom_from_sensor;
  }

  for (const auto& [index, detector] : loops) {
    const PoseEdge& edge = map.edges[index];
    if (edge.kind != EdgeKind::kLoop) continue;
    outcome.log.loops.push_back(
        {map.keyframes[edge.b].frame, map.keyframes[edge.a].frame, detector, edge.a < loaded});
  }
  renumber_from(main, map);
  for (Keyframe& keyframe : map.keyframes) {
    keyframe.world_from_sensor =
        orthonormalized(origin_from_world.value_or(Pose::Identity()) * keyframe.world_from_sensor);
  }
  outcome.map = std::move(map);
  return outcome;
}

}  // namespace cairn
