#include "cairn/slam/camera_session.h"

#include <map>

#include "cairn/core/parallel.h"
#include "cairn/map/merging.h"
#include "cairn/slam/learned_scale.h"
#include "cairn/slam/object_survey.h"
#include "cairn/vision/bundle.h"

namespace cairn {
namespace {

constexpr int kFinalSteps = 8;

}  // namespace

void CameraFrame::place(const LandmarkMap& map, KeyframeId reference, const Pose& camera_from_world) {
  keyframe = reference;
  camera_from_keyframe = camera_from_world * map.keyframes[keyframe].exposure.camera_from_world.inverse();
  camera_from_keyframe.translation() /= map.keyframes[keyframe].unit;
}

Pose CameraFrame::camera_from_world(const LandmarkMap& map) const {
  Pose step = camera_from_keyframe;
  step.translation() *= map.keyframes[keyframe].unit;
  return step * map.keyframes[keyframe].exposure.camera_from_world;
}

Twist CameraSession::velocity(std::size_t index) const {
  const auto beside = [&](std::size_t other) -> const CameraFrame& {
    const bool usable =
        other < frames.size() && frames[other].log.lost.empty() && frames[other].run == frames[index].run;
    return frames[usable ? other : index];
  };
  const CameraFrame& before = beside(index - 1);
  const CameraFrame& after = beside(index + 1);
  const double elapsed = to_seconds(after.log.stamp - before.log.stamp);
  if (elapsed <= 0) return Twist::Zero();
  return log_se3(before.camera_from_world(atlas.sparse()) *
                 after.camera_from_world(atlas.sparse()).inverse()) /
         elapsed;
}

void CameraSession::update_velocity(std::size_t index) {
  const CameraFrame& frame = frames[index];
  if (!frame.log.lost.empty() || frame.keyframe < atlas.loaded() ||
      atlas.sparse().keyframes[frame.keyframe].frame != frame.log.frame)
    return;
  atlas.sparse().set_velocity(frame.keyframe, velocity(index));
}

void CameraSession::polish(std::size_t first, std::size_t end) {
  const LandmarkMap& map = atlas.sparse();
  std::vector<Twist> sweeps;
  for (std::size_t i = first; i < end; ++i)
    sweeps.emplace_back(frames[i].sightings.empty() ? Twist::Zero()
                                                    : Twist(velocity(i) * map.calibration.readout));
  for_each_chunk(end - first, 1, [&](std::size_t i, std::size_t) {
    CameraFrame& frame = frames[first + i];
    std::vector<Sighting> sightings = std::exchange(frame.sightings, {});
    std::erase_if(sightings,
                  [&](const Sighting& sighting) { return map.landmarks[sighting.landmark].seen.empty(); });
    if (sightings.size() < 20) return;
    const PoseFit fit = fit_pose(map, sightings, {frame.camera_from_world(map), sweeps[i]}, 2);
    if (2 * fit.inliers.size() > sightings.size())
      frame.place(map, frame.keyframe, fit.exposure.camera_from_world);
  });
}

Outcome conclude(CameraSession session) {
  CameraAtlas& atlas = session.atlas;
  if (session.finished) {
    std::map<KeyframeId, std::vector<KeyframeId>> pieces;
    for (KeyframeId id = atlas.loaded(); id < atlas.sparse().keyframes.size(); ++id)
      pieces[atlas.piece(id)].push_back(id);
    for (std::size_t i = 0; i < session.frames.size(); ++i) session.update_velocity(i);
    for (auto& [piece, keyframes] : pieces) adjust_bundle(atlas.sparse(), std::move(keyframes), kFinalSteps);
    session.polish(0, session.frames.size());
  }

  std::vector<std::string> notes;
  const bool learned = !session.steps.empty() && apply_learned_steps(session, notes);

  const Pose rectified_from_camera(session.rig.rectified_from_camera);
  std::vector<PlacedFrame> frames;
  for (const CameraFrame& frame : session.frames) {
    PlacedFrame& placed = frames.emplace_back(PlacedFrame{frame.log, frame.keyframe, frame.run});
    if (!frame.log.lost.empty()) continue;
    placed.world_from_sensor = frame.camera_from_world(atlas.sparse()).inverse() * rectified_from_camera;
    placed.odom_from_sensor = frame.odom_from_camera * rectified_from_camera;
  }
  const std::size_t loaded = atlas.loaded();
  const std::vector<FoundLoop> loops = atlas.loops();
  Outcome outcome = assemble(std::move(atlas).release(), loaded, frames, loops);
  if (session.dense_seconds > 0) merge_all_passes(outcome.map);
  outcome.log.stages = {{"tracking", session.tracking_seconds},
                        {"mapping", session.mapping_seconds},
                        {"loops", session.loop_seconds}};
  if (session.dense_seconds > 0) outcome.log.stages.push_back({"dense map", session.dense_seconds});
  if (!session.steps.empty()) outcome.log.stages.push_back({"deepvo", session.deepvo_seconds});
  if (session.object_seconds > 0) outcome.log.stages.push_back({"objects", session.object_seconds});
  if (session.object_note) notes.push_back(*session.object_note);
  outcome.log.objects = survey_objects(outcome.map, session.rig.camera);
  outcome.log.object_matches = std::move(session.object_matches);
  outcome.log.notes.insert(outcome.log.notes.end(), notes.begin(), notes.end());
  if (!outcome.map.sparse.metric) outcome.log.scale = learned ? Scale::kLearned : Scale::kUnknown;
  outcome.log.restorations = std::move(session.restorations);
  return outcome;
}

}  // namespace cairn
