#include "cairn/loops/candidates.h"

#include <algorithm>
#include <numeric>

#include "cairn/core/parallel.h"

namespace cairn {
namespace {

// Voxels.
constexpr double kLeastTravel = 60;
constexpr double kRevisitRadius = 20;
constexpr double kLargestProximityDrift = 30;

}  // namespace

std::vector<Neighbour> possible_revisits(const PoseGraph& graph, float voxel_size) {
  const KeyframeId newest = graph.poses().size() - 1;
  const auto by_loops = graph.expectations(newest, true);
  std::vector<double> travel(graph.poses().size(), std::numeric_limits<double>::infinity());
  for (const Reached& reached : walk_edges(travel.size(), graph.edges(), newest, {.loops = false})) {
    travel[reached.keyframe] = reached.distance;
  }
  std::vector<Neighbour> neighbours;
  for (KeyframeId id = 0; id < newest; ++id) {
    if (!by_loops[id]) continue;
    const Pose expected = graph.poses()[id].inverse() * graph.poses()[newest];
    const double drift = 3 * std::sqrt(by_loops[id]->covariance.topLeftCorner<3, 3>().trace());
    const double apart = expected.translation().norm();
    if (travel[id] > std::max(kLeastTravel * voxel_size, 3 * apart) &&
        apart < kRevisitRadius * voxel_size + drift) {
      neighbours.push_back({id, expected, drift});
    }
  }
  return neighbours;
}

std::vector<Candidate> proximity_candidates(const std::vector<Neighbour>& neighbours, float voxel_size) {
  // Of keyframes about as near, one that faced the same way shares more of a narrow field of view.
  const auto cost = [&](const Pose& pose) {
    return pose.translation().norm() + 2 * voxel_size * rotation_angle(pose);
  };
  std::vector<Candidate> candidates;
  KeyframeId previous = 0;
  for (const Neighbour& neighbour : neighbours) {
    if (neighbour.drift > kLargestProximityDrift * voxel_size) continue;
    const Candidate candidate{neighbour.keyframe, neighbour.expected, "proximity"};
    if (candidates.empty() || neighbour.keyframe > previous + 3) {
      candidates.push_back(candidate);
    } else if (cost(candidate.keyframe_from_sensor) < cost(candidates.back().keyframe_from_sensor)) {
      candidates.back() = candidate;
    }
    previous = neighbour.keyframe;
  }
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return candidate.keyframe_from_sensor.translation().norm() > 1.5 * kRevisitRadius * voxel_size;
  });
  return candidates;
}

std::vector<Candidate> polar_candidates(const PlaceQuery& query, const NeuralMap& map,
                                        const std::vector<KeyframeId>& among, std::size_t count,
                                        float least_similarity) {
  std::vector<PlaceMatch> matches(among.size());
  tbb::parallel_for(std::size_t{0}, among.size(),
                    [&](std::size_t i) { matches[i] = query.match(map.keyframes[among[i]].place); });
  std::vector<std::size_t> order(among.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return matches[i].similarity; });

  std::vector<Candidate> candidates;
  std::vector<Pose> taken;
  for (const std::size_t i : order) {
    if (candidates.size() == count || matches[i].similarity <= least_similarity) break;
    const Pose world_from_sensor =
        map.keyframes[among[i]].world_from_sensor * matches[i].keyframe_from_sensor;
    const auto same = [&](const Pose& other) {
      return within(other, world_from_sensor, 5 * map.voxel_size, 10 * kDegree);
    };
    if (std::ranges::any_of(taken, same)) continue;
    taken.push_back(world_from_sensor);
    candidates.push_back({among[i], matches[i].keyframe_from_sensor, "polar"});
  }
  return candidates;
}

}  // namespace cairn
