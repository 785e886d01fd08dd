#include "cairn/slam/atlas.h"

#include <algorithm>

#include "cairn/map/merging.h"

namespace cairn {
namespace {

constexpr double kKeyframeSpacing = 6;  // voxels
constexpr double kKeyframeTurn = 40 * kDegree;

// Odometry drifts even where each registration is sharp. Standard deviations after one metre.
constexpr double kDriftMetres = 0.01;
constexpr double kDriftRadians = 0.03 * kDegree;

// Passes merge once their points have left the local map and later loops have had their say.
constexpr double kMergeAfter = 3 * kPlaceRadius;  // voxels
constexpr KeyframeId kMergedTogether = 10;

}  // namespace

Atlas::Atlas(NeuralMap map) : map_(std::move(map)), loaded_(map_.keyframes.size()), stations_(loaded_) {
  std::vector<Pose> poses;
  for (const Keyframe& keyframe : map_.keyframes) {
    poses.push_back(keyframe.world_from_sensor);
    recording_ = std::max(recording_, keyframe.recording + 1);
  }
  graph_ = PoseGraph(std::move(poses), map_.edges);
}

bool Atlas::add_scan(const PreparedScan& scan, const Tracking& tracking, const LocalMap& local) {
  if (anchors_.empty()) {
    map_.voxel_size = scan.scales.voxel_size;
    run_start_ = graph_.start_piece(Pose::Identity());
    add_keyframe(scan, tracking.odom_from_sensor, local);
    return true;
  }
  const Pose keyframe_from_scan =
      orthonormalized(stations_.back().odom_from_sensor.inverse() * tracking.odom_from_sensor);
  const Matrix6d carry = adjoint(keyframe_from_scan.inverse() * anchors_.back().keyframe_from_scan);
  drift_ = carry * drift_ * carry.transpose() + tracking.registration.covariance();

  // Turning on the spot for ever shows nothing new, so a turn makes a keyframe only with some travel.
  const double voxels = keyframe_from_scan.translation().norm() / map_.voxel_size;
  if (voxels < (rotation_angle(keyframe_from_scan) > kKeyframeTurn ? 1 : kKeyframeSpacing)) {
    anchors_.push_back({newest(), keyframe_from_scan});
    return false;
  }
  const Twist per_metre{kDriftMetres,  kDriftMetres,  kDriftMetres,
                        kDriftRadians, kDriftRadians, kDriftRadians};
  drift_.diagonal() += keyframe_from_scan.translation().norm() * per_metre.cwiseAbs2();
  graph_.extend(keyframe_from_scan, (drift_ + drift_.transpose()) / 2);
  map_.edges.push_back(graph_.edges().back());
  stations_.back().continued = true;
  add_keyframe(scan, tracking.odom_from_sensor, local);
  merge_until(stations_.back().travelled - kMergeAfter * map_.voxel_size);
  return true;
}

void Atlas::add_keyframe(const PreparedScan& scan, const Pose& odom_from_sensor, const LocalMap& local) {
  const PlaceView view(local.field(), local.odom_from_field().inverse() * odom_from_sensor);
  map_.keyframes.push_back(
      {graph_.poses().back(), scan.tracking.stamp, recording_, scan.frame, {}, view.describe()});
  const double step = anchors_.empty() ? 0 : graph_.edges().back().a_from_b.translation().norm();
  stations_.push_back({odom_from_sensor, stations_.empty() ? 0 : stations_.back().travelled + step});
  anchors_.push_back({newest(), Pose::Identity()});
  drift_.setZero();
}

void Atlas::store_in(NeuralMap& map, const std::vector<AnchoredPoint>& points) const {
  std::vector<std::optional<PointMove>> moves(points.empty() ? 0 : anchors_.size());
  for (const auto& [scan, classes, point] : points) {
    if (!moves[scan]) moves[scan].emplace(anchors_[scan].keyframe_from_scan);
    const NeuralPoint moved = (*moves[scan])(point);
    if (packable(moved.position, map_.voxel_size)) {
      map.keyframes[anchors_[scan].keyframe].add(pack(moved, map_.voxel_size), classes);
    }
  }
}

void Atlas::end_run(const LocalMap& local) {
  store(local.snapshot());
  anchors_.clear();
}

// Keyframes past halfway between the two count as the recent pass.
std::vector<KeyframeId> Atlas::older_around(KeyframeId old, KeyframeId recent) const {
  KeyframeId halfway = recent;
  while (halfway > (old + recent + 1) / 2 && stations_[halfway - 1].continued) --halfway;
  std::vector<KeyframeId> around = keyframes_around(map_, old);
  std::erase_if(around, [&](KeyframeId id) { return id >= halfway; });
  return around;
}

NeuralField Atlas::old_place(KeyframeId keyframe, const LocalMap& local) const {
  const std::vector<KeyframeId> around = older_around(keyframe, newest());
  NeuralField field = submap(map_, around);
  std::vector<std::optional<PointMove>> moves(map_.keyframes.size());
  for (const KeyframeId id : around) {
    if (id < run_start_) continue;
    moves[id].emplace(graph_.poses()[keyframe].inverse() * graph_.poses()[id] *
                      stations_[id].odom_from_sensor.inverse() * local.odom_from_field());
  }
  for (const NeuralPoint& point : local.field().points()) {
    const std::optional<PointMove>& move = moves[anchors_[point.created].keyframe];
    if (move && point.has_surface()) field.insert((*move)(point));
  }
  return field;
}

bool Atlas::add_loop(const Match& match) {
  if (!graph_.add_loop({match.place.keyframe, newest(), match.place.keyframe_from_sensor, match.covariance}))
    return false;
  unmerged_.push_back(graph_.edges().size() - 1);
  follow_graph();
  return true;
}

void Atlas::settle() {
  graph_.settle();
  follow_graph();
  merge_until(std::numeric_limits<double>::infinity());
}

void Atlas::follow_graph() {
  for (KeyframeId id = 0; id < map_.keyframes.size(); ++id)
    map_.keyframes[id].world_from_sensor = graph_.poses()[id];
  map_.edges = graph_.edges();
}

void Atlas::merge_until(double travelled) {
  while (!unmerged_.empty() && stations_[map_.edges[unmerged_.front()].b].travelled <= travelled) {
    const PoseEdge loop = map_.edges[unmerged_.front()];
    unmerged_.pop_front();
    if (loop.kind != EdgeKind::kLoop) continue;
    const std::vector<KeyframeId> older = older_around(loop.a, loop.b);
    const KeyframeId last_older = std::ranges::max(older);
    std::vector<KeyframeId> newer;
    for (const Reached& reached : walk_edges(map_.keyframes.size(), map_.edges, loop.b,
                                             {kMergedTogether * kKeyframeSpacing * map_.voxel_size, false})) {
      if (reached.keyframe > last_older) newer.push_back(reached.keyframe);
    }
    merge_passes(map_, newer, older);
    while (!unmerged_.empty() && map_.edges[unmerged_.front()].b < loop.b + kMergedTogether)
      unmerged_.pop_front();
  }
}

Pose Atlas::corrected(KeyframeId keyframe, const Pose& odom_from_sensor) const {
  const auto local = [&](KeyframeId id) {
    return stations_[id].odom_from_sensor.inverse() * odom_from_sensor;
  };
  const Pose from_last = local(keyframe);
  if (!stations_[keyframe].continued) return graph_.poses()[keyframe] * from_last;
  const Pose from_next = local(keyframe + 1);
  const double fraction =
      from_last.translation().norm() / (from_last.translation().norm() + from_next.translation().norm());
  return interpolate(graph_.poses()[keyframe] * from_last, graph_.poses()[keyframe + 1] * from_next,
                     fraction);
}

}  // namespace cairn
