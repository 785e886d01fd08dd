#include "cairn/slam/camera_present.h"

#include <Eigen/Cholesky>

namespace cairn {
namespace {

Pose real_camera_pose(const CameraSession& session, const CameraFrame& frame) {
  return frame.camera_from_world(session.atlas.sparse()).inverse() * Pose(session.rig.rectified_from_camera);
}

void add_landmark_sample(const CameraAtlas& atlas, const SketchLimits& limits, Sketch& sketch) {
  const LandmarkMap& map = atlas.sparse();
  const std::size_t stride = limits.stride(map.landmarks.size());
  for (std::size_t i = stride - 1; i < map.landmarks.size(); i += stride) {
    const Landmark& landmark = map.landmarks[i];
    if (landmark.seen.empty() || (!landmark.fixed && landmark.found == 0)) continue;
    const KeyframeId host = landmark.seen.front().keyframe;
    if (atlas.piece(host) != sketch.piece) continue;
    const Eigen::Vector3d position = map.keyframes[host].exposure.camera_from_world * landmark.position;
    sketch.map.sparse.landmarks.push_back({position.cast<float>(), {}, landmark.grey, {host}});
  }
}

}  // namespace

Placement newest_placement(const CameraSession& session, const std::optional<Fix>& fix) {
  const CameraFrame& frame = session.frames.back();
  Placement placement{frame.log.frame, frame.log.stamp, frame.log.lost, frame.run};
  placement.metric = session.atlas.dense().sparse.metric;
  if (!frame.log.lost.empty()) return placement;
  const Pose rectified_from_camera(session.rig.rectified_from_camera);
  placement.odom_from_sensor = frame.odom_from_camera * rectified_from_camera;
  placement.piece = session.atlas.piece(frame.keyframe);
  placement.piece_from_sensor = real_camera_pose(session, frame);
  if (!fix) return placement;
  Matrix6d information = fix->information + Matrix6d::Identity();
  if (fix->prior) information += fix->prior->information;
  const Matrix6d carry = adjoint(rectified_from_camera.inverse());
  placement.covariance = carry * information.llt().solve(carry.transpose());
  return placement;
}

Sketch sketch_of(const CameraSession& session, const std::optional<DenseMapper>& dense,
                 const SketchLimits& limits) {
  const CameraAtlas& atlas = session.atlas;
  const std::vector<CameraFrame>& frames = session.frames;
  const auto tracked = [](const CameraFrame& frame) { return frame.log.lost.empty(); };
  const auto latest = std::find_if(frames.rbegin(), frames.rend(), tracked);
  Sketch sketch;
  if (latest == frames.rend()) return sketch;
  sketch.piece = atlas.piece(latest->keyframe);
  const auto inside = [&](KeyframeId id) { return atlas.piece(id) == sketch.piece; };
  sketch.path = sketch_path(frames.size(), limits.poses, [&](std::size_t i) -> std::optional<StampedPose> {
    if (!tracked(frames[i]) || !inside(frames[i].keyframe)) return std::nullopt;
    return {{frames[i].log.stamp, real_camera_pose(session, frames[i])}};
  });

  const std::size_t points = atlas.dense().point_count() + (dense ? dense->unstored() : 0);
  sketch.map = thinned_map(atlas.dense(), limits.stride(points));
  if (dense) dense->store_all(sketch.map, limits.stride(points));
  if (points == 0) add_landmark_sample(atlas, limits, sketch);
  for (KeyframeId id = 0; id < sketch.map.keyframes.size(); ++id)
    sketch.map.keyframes[id].world_from_sensor =
        atlas.sparse().keyframes[id].exposure.camera_from_world.inverse();
  keep_keyframes(sketch.map, inside);
  return sketch;
}

}  // namespace cairn
