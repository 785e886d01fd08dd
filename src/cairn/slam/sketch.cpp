#include "cairn/slam/sketch.h"

#include <algorithm>

namespace cairn {

// Taking the last of every `stride` rounds down, so the sources together cannot pass the limit.
std::size_t SketchLimits::stride(std::size_t count) const {
  return points == 0 ? count + 1 : std::max<std::size_t>(count / points + (count % points > 0 ? 1 : 0), 1);
}

Trajectory sketch_path(std::size_t frames, std::size_t most,
                       const std::function<std::optional<StampedPose>(std::size_t)>& pose_of) {
  Trajectory path;
  while (frames > 0 && !pose_of(frames - 1)) --frames;
  if (most == 0) return path;
  const std::size_t stride = SketchLimits{.points = most}.stride(frames);
  for (std::size_t back = 0; back < frames; back += stride) {
    if (const std::optional<StampedPose> pose = pose_of(frames - 1 - back)) path.push_back(*pose);
  }
  std::ranges::reverse(path);
  return path;
}

NeuralMap thinned_map(const NeuralMap& map, std::size_t stride) {
  NeuralMap thin;
  thin.voxel_size = map.voxel_size;
  thin.decoder = map.decoder;
  thin.colour_decoder = map.colour_decoder;
  thin.sparse.features = map.sparse.features;
  thin.sparse.metric = map.sparse.metric;
  std::size_t index = stride - 1;
  for (const Keyframe& keyframe : map.keyframes) {
    Keyframe& copy = thin.keyframes.emplace_back();
    copy.world_from_sensor = keyframe.world_from_sensor;
    copy.stamp = keyframe.stamp;
    copy.recording = keyframe.recording;
    copy.frame = keyframe.frame;
    for (; index < keyframe.points.size(); index += stride) {
      copy.points.push_back(keyframe.points[index]);
      if (!keyframe.colours.empty()) copy.colours.push_back(keyframe.colours[index]);
      if (!keyframe.classes.empty()) copy.classes.push_back(keyframe.classes[index]);
    }
    index -= keyframe.points.size();
  }
  return thin;
}

void keep_keyframes(NeuralMap& map, const std::function<bool(KeyframeId)>& inside) {
  std::vector<Keyframe> kept;
  std::vector<KeyframeId> renumbered;
  for (KeyframeId id = 0; id < map.keyframes.size(); ++id) {
    renumbered.push_back(kept.size());
    if (!inside(id)) continue;
    kept.push_back(std::move(map.keyframes[id]));
    kept.back().classes.clear();  // Only the local map's points came with theirs.
  }
  map.keyframes = std::move(kept);
  for (MapLandmark& landmark : map.sparse.landmarks)
    landmark.seen_by = {renumbered[landmark.seen_by.front()]};
}

}  // namespace cairn
