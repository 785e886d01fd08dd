#include "cairn/core/pose_edge.h"

#include <queue>
#include <tuple>
#include <utility>

namespace cairn {

std::vector<Reached> walk_edges(std::size_t keyframes, std::span<const PoseEdge> edges, KeyframeId start,
                                const WalkLimits& limits) {
  // The ends of edge i are 2i and 2i + 1, chained into a list for each keyframe.
  std::vector<int> first_end(keyframes, -1);
  std::vector<int> next_end(2 * edges.size());
  for (int end = 0; end < static_cast<int>(next_end.size()); ++end) {
    const PoseEdge& edge = edges[end / 2];
    if (edge.kind == EdgeKind::kOdometry || (limits.loops && edge.kind == EdgeKind::kLoop)) {
      next_end[end] = std::exchange(first_end[end % 2 == 0 ? edge.a : edge.b], end);
    }
  }

  const auto farther = [](const Reached& x, const Reached& y) {
    return std::tie(x.distance, x.keyframe) > std::tie(y.distance, y.keyframe);
  };
  std::priority_queue<Reached, std::vector<Reached>, decltype(farther)> frontier(farther);
  frontier.push({start});
  std::vector<bool> done(keyframes);
  std::vector<Reached> reached;
  while (!frontier.empty() && frontier.top().distance <= limits.distance) {
    const Reached here = frontier.top();
    frontier.pop();
    if (done[here.keyframe]) continue;
    done[here.keyframe] = true;
    reached.push_back(here);
    for (int end = first_end[here.keyframe]; end >= 0; end = next_end[end]) {
      const PoseEdge& edge = edges[end / 2];
      const KeyframeId other = end % 2 == 0 ? edge.b : edge.a;
      if (!done[other]) frontier.push({other, here.distance + edge.a_from_b.translation().norm(), &edge});
    }
  }
  return reached;
}

std::vector<KeyframeId> label_pieces(std::size_t keyframes, std::span<const PoseEdge> edges) {
  std::vector<KeyframeId> pieces(keyframes, ~KeyframeId{0});
  for (KeyframeId id = 0; id < keyframes; ++id) {
    if (pieces[id] < id) continue;
    for (const Reached& reached : walk_edges(keyframes, edges, id)) pieces[reached.keyframe] = id;
  }
  return pieces;
}

}  // namespace cairn
