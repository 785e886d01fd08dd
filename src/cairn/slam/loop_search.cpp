#include "cairn/slam/loop_search.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t kShortlist = 24;
constexpr float kLeastSimilarity = 0.6F;
constexpr double kCoarseReach = 4;  // voxels

// Bounds the work for a keyframe however many others lie within its drift.
std::vector<KeyframeId> shortlist(const PlaceQuery& query, const NeuralMap& map,
                                  const std::vector<Neighbour>& neighbours) {
  std::vector<std::pair<float, KeyframeId>> ranked;
  ranked.reserve(neighbours.size());
  for (const Neighbour& neighbour : neighbours) {
    ranked.emplace_back(query.ring_distance(map.keyframes[neighbour.keyframe].place), neighbour.keyframe);
  }
  std::ranges::sort(ranked);
  std::vector<KeyframeId> ids;
  for (std::size_t i = 0; i < std::min(ranked.size(), kShortlist); ++i) ids.push_back(ranked[i].second);
  return ids;
}

}  // namespace

PlaceView view_of(const LocalMap& local, const Tracking& tracking) {
  return {local.field(), local.odom_from_field().inverse() * tracking.odom_from_sensor};
}

Probe make_probe(const LocalMap& local, const PreparedScan& scan, const Tracking& tracking) {
  const SweepMotion& motion = tracking.registration.pose.motion;
  const SweepPose pose{local.odom_from_field().inverse() * tracking.odom_from_sensor, motion};
  const auto ready = [&](const Scan& raw) {
    return tracking.first ? raw : Scan{raw.frame, raw.stamp, deskewed(raw, motion), {}};
  };
  return {ready(scan.tracking), ready(scan.mapping), agreement(local.field(), scan.tracking, pose).facing};
}

std::optional<Match> find_loop(const Atlas& atlas, const LocalMap& local, const PreparedScan& scan,
                               const Tracking& tracking) {
  const NeuralMap& map = atlas.map();
  std::vector<Neighbour> neighbours = possible_revisits(atlas.graph(), map.voxel_size);
  if (neighbours.empty()) return std::nullopt;
  const auto check = [&](const Candidate& candidate) {
    return verify(atlas.old_place(candidate.keyframe, local), make_probe(local, scan, tracking), candidate);
  };

  // Where several passes lie near, keyframes take turns among them, so that each costs one registration.
  const std::vector<Candidate> near = proximity_candidates(neighbours, map.voxel_size);
  if (!near.empty()) {
    if (std::optional<Match> match = check(near[atlas.newest() % near.size()])) return match;
  }

  std::erase_if(neighbours,
                [&](const Neighbour& neighbour) { return neighbour.drift < kCoarseReach * map.voxel_size; });
  if (neighbours.empty()) return std::nullopt;
  const PlaceQuery query(view_of(local, tracking));
  const auto alike = polar_candidates(query, map, shortlist(query, map, neighbours), 1, kLeastSimilarity);
  return alike.empty() ? std::nullopt : check(alike.front());
}

std::optional<Match> find_other_piece(const Atlas& atlas, const LocalMap& local, const PreparedScan& scan,
                                      const Tracking& tracking) {
  const NeuralMap& map = atlas.map();
  std::vector<bool> connected(map.keyframes.size());
  for (const Reached& reached : walk_edges(connected.size(), map.edges, atlas.newest()))
    connected[reached.keyframe] = true;
  std::vector<KeyframeId> others;
  for (KeyframeId id = 0; id < connected.size(); ++id) {
    if (!connected[id]) others.push_back(id);
  }
  if (others.empty()) return std::nullopt;
  return find_anywhere(map, others, view_of(local, tracking), make_probe(local, scan, tracking));
}

}  // namespace cairn
