#include "cairn/slam/camera_atlas.h"

#include <utility>

#include "cairn/graph/pose_graph.h"

namespace cairn {
namespace {

// Standard deviations of an edge between neighbouring keyframes.
constexpr double kShiftPerDepth = 0.002;
constexpr double kShiftPerLength = 0.01;
constexpr double kTurn = 0.15 * kDegree;
constexpr double kStretch = 0.015;

// A loop's keyframe goes on to see both passes, so they must meet exactly. A loaded map does not bend at all.
constexpr double kLoopStiffness = 10;
constexpr double kLoadedStiffness = 1000;

constexpr float kMostRangeError = 0.3F;      // Of a landmark that is saved.
constexpr std::uint32_t kFindsOfParked = 3;  // Fewer may be chance.

PoseEdge stiffened(PoseEdge edge, double times) {
  edge.covariance /= times * times;
  edge.scale_variance /= times * times;
  return edge;
}

}  // namespace

CameraAtlas::CameraAtlas(NeuralMap map, bool metric_rig)
    : map_(std::move(map)),
      loaded_(map_.keyframes.size()),
      loaded_edges_(map_.edges.size()),
      metric_rig_(metric_rig),
      pieces_(label_pieces(loaded_, map_.edges)) {
  if (loaded_ == 0) map_.sparse.metric = metric_rig;
  for (const Keyframe& keyframe : map_.keyframes) {
    sparse_.keyframes.push_back({.exposure = {keyframe.world_from_sensor.inverse()},
                                 .frame = keyframe.frame,
                                 .stamp = keyframe.stamp,
                                 .fixed = true});
    recording_ = std::max(recording_, keyframe.recording + 1);
  }
  for (const MapLandmark& saved : std::exchange(map_.sparse.landmarks, {})) {
    Landmark& landmark = sparse_.landmarks.emplace_back();
    landmark.position =
        map_.keyframes[saved.seen_by.front()].world_from_sensor * saved.position.cast<double>();
    landmark.descriptor = landmark.recent = saved.descriptor;
    landmark.grey = saved.grey;
    landmark.fixed = true;
    for (const KeyframeId keyframe : saved.seen_by)
      sparse_.observe(sparse_.landmarks.size() - 1, keyframe, {});
  }
  for (KeyframeId id = 0; id < loaded_; ++id) sparse_.update_depth(id);
}

void CameraAtlas::add_keyframe(const View& view, std::optional<KeyframeId> before) {
  const KeyframeId id = sparse_.newest();
  Keyframe& keyframe = map_.keyframes.emplace_back();
  keyframe.stamp = view.frame.stamp;
  keyframe.recording = recording_;
  keyframe.frame = view.frame.frame;
  pieces_.push_back(id);
  const auto tie = [&](KeyframeId other) {
    map_.edges.push_back(measured(other, id, EdgeKind::kOdometry));
    pieces_[id] = pieces_[other];
  };
  if (before) tie(*before);
  for (const LandmarkMap::Neighbour& neighbour : sparse_.neighbours(sparse_.keyframes[id].landmarks)) {
    if (neighbour.keyframe == id) continue;
    if (neighbour.keyframe != before) tie(neighbour.keyframe);
    break;
  }
}

// Bundle adjustment keeps neighbours right, so an edge is whatever it has left between them.
PoseEdge CameraAtlas::measured(KeyframeId a, KeyframeId b, EdgeKind kind) const {
  return edge_between(a, b,
                      sparse_.keyframes[a].exposure.camera_from_world *
                          sparse_.keyframes[b].exposure.camera_from_world.inverse(),
                      kind);
}

PoseEdge CameraAtlas::edge_between(KeyframeId a, KeyframeId b, const Pose& a_from_b, EdgeKind kind) const {
  const double shift =
      kShiftPerDepth * sparse_.keyframes[a].depth + kShiftPerLength * a_from_b.translation().norm();
  const Twist deviations{shift, shift, shift, kTurn, kTurn, kTurn};
  return {
      a, b, a_from_b, deviations.cwiseAbs2().asDiagonal(), kind, 0, metric_rig_ ? 0 : kStretch * kStretch};
}

bool CameraAtlas::close_loop(KeyframeId old, const Fix& fix, double scale, std::string detector) {
  const KeyframeId id = sparse_.newest();
  // Earlier loops have shared their landmarks, and can no longer be voted out.
  std::vector<PoseEdge> edges = present_edges();
  for (PoseEdge& edge : edges) edge.kind = EdgeKind::kOdometry;
  for (PoseEdge& edge : std::span(edges).first(loaded_edges_)) edge = stiffened(edge, kLoadedStiffness);
  PoseGraph graph(present_poses(), std::move(edges));
  const Pose old_from_new =
      sparse_.keyframes[old].exposure.camera_from_world * fix.exposure.camera_from_world.inverse();
  PoseEdge loop = stiffened(edge_between(old, id, old_from_new, EdgeKind::kLoop), kLoopStiffness);
  loop.log_scale = std::log(scale);
  if (!graph.add_loop(loop) || graph.edges().back().kind != EdgeKind::kLoop) return false;

  std::vector<double> stretches;
  for (const double log_scale : graph.log_scales()) stretches.push_back(std::exp(log_scale));
  sparse_.deform(graph.poses(), stretches);
  for (const Sighting& sighting : fix.sightings) sparse_.observe(sighting.landmark, id, sighting.measurement);
  loops_.push_back({map_.edges.size(), std::move(detector)});
  map_.edges.push_back(loop);
  pieces_ = label_pieces(pieces_.size(), map_.edges);
  return true;
}

void CameraAtlas::join(KeyframeId keyframe, KeyframeId other, const Pose& new_from_old) {
  std::vector<Pose> poses = present_poses();
  for (KeyframeId id = 0; id < poses.size(); ++id) {
    if (pieces_[id] == pieces_[other]) poses[id] = orthonormalized(new_from_old * poses[id]);
  }
  sparse_.deform(poses, std::vector<double>(poses.size(), 1));
  map_.edges.push_back(measured(keyframe, other, EdgeKind::kOdometry));
  pieces_ = label_pieces(pieces_.size(), map_.edges);
}

std::vector<Pose> CameraAtlas::present_poses() const {
  std::vector<Pose> poses;
  for (const Vantage& keyframe : sparse_.keyframes)
    poses.push_back(keyframe.exposure.camera_from_world.inverse());
  return poses;
}

std::vector<PoseEdge> CameraAtlas::present_edges() const {
  std::vector<PoseEdge> edges;
  for (const PoseEdge& edge : map_.edges) edges.push_back(measured(edge.a, edge.b, edge.kind));
  return edges;
}

NeuralMap CameraAtlas::release() && {
  const std::vector<PoseEdge> edges = present_edges();
  std::ranges::copy(std::span(edges).subspan(loaded_edges_),
                    std::span(map_.edges).subspan(loaded_edges_).begin());
  const std::vector<Pose> poses = present_poses();
  for (KeyframeId id = 0; id < poses.size(); ++id) map_.keyframes[id].world_from_sensor = poses[id];
  for (const Landmark& landmark : sparse_.landmarks) {
    // One that was never found again, or whose range is a guess, would only mislead.
    const bool proven = landmark.found >= (landmark.movable ? kFindsOfParked : 1);
    if (landmark.seen.empty() || (!landmark.fixed && (!proven || landmark.range_error > kMostRangeError)))
      continue;
    MapLandmark& saved = map_.sparse.landmarks.emplace_back();
    for (const Landmark::Seen& seen : landmark.seen) saved.seen_by.push_back(seen.keyframe);
    saved.position = (sparse_.keyframes[saved.seen_by.front()].exposure.camera_from_world * landmark.position)
                         .cast<float>();
    saved.descriptor = landmark.descriptor;
    saved.grey = landmark.grey;
  }
  return std::move(map_);
}

}  // namespace cairn
