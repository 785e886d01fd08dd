#pragma once

#include <string_view>
#include <vector>

#include "cairn/graph/pose_graph.h"
#include "cairn/loops/place.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// A guess that the sensor is near an earlier keyframe.
struct Candidate {
  KeyframeId keyframe = 0;
  Pose keyframe_from_sensor = Pose::Identity();
  std::string_view detector;
};

/// An earlier keyframe that the newest could be revisiting.
struct Neighbour {
  KeyframeId keyframe = 0;
  Pose expected = Pose::Identity();  ///< keyframe_from_sensor, as the graph has it.
  double drift = 0;                  ///< How far off that may be, in metres.
};

/// The connected keyframes that the newest one has travelled away from, and that lie within its expected
/// drift of it.
std::vector<Neighbour> possible_revisits(const PoseGraph& graph, float voxel_size);

/// For each earlier pass that the graph puts within a coarse alignment's reach, its nearest keyframe.
std::vector<Candidate> proximity_candidates(const std::vector<Neighbour>& neighbours, float voxel_size);

/// Up to `count` distinct places that look like the query, best first.
std::vector<Candidate> polar_candidates(const PlaceQuery& query, const NeuralMap& map,
                                        const std::vector<KeyframeId>& among, std::size_t count,
                                        float least_similarity);

}  // namespace cairn
