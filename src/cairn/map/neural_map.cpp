#include "cairn/map/neural_map.h"

#include <algorithm>

namespace cairn {

void Keyframe::add(const PackedPoint& point, const ClassFeature& feature) {
  points.push_back(point);
  if (classes.empty() && !feature.known()) return;
  classes.resize(points.size());
  classes.back() = feature;
}

std::size_t NeuralMap::point_count() const {
  std::size_t count = 0;
  for (const Keyframe& keyframe : keyframes) count += keyframe.points.size();
  return count;
}

bool NeuralMap::coloured() const {
  return std::ranges::any_of(keyframes, [](const Keyframe& keyframe) { return !keyframe.colours.empty(); });
}

bool NeuralMap::labelled() const {
  return std::ranges::any_of(keyframes, [](const Keyframe& keyframe) { return !keyframe.classes.empty(); });
}

std::vector<KeyframeId> NeuralMap::main_piece() const {
  std::vector<KeyframeId> piece;
  if (keyframes.empty()) return piece;
  for (const Reached& reached : walk_edges(keyframes.size(), edges, 0)) piece.push_back(reached.keyframe);
  std::ranges::sort(piece);
  return piece;
}

std::vector<const MapLandmark*> NeuralMap::landmarks_of(std::span<const KeyframeId> piece) const {
  std::vector<const MapLandmark*> found;
  for (const MapLandmark& landmark : sparse.landmarks) {
    if (std::ranges::binary_search(piece, landmark.seen_by.front())) found.push_back(&landmark);
  }
  return found;
}

void NeuralMap::add_to(NeuralField& field, const Pose& field_from_world, KeyframeId keyframe) const {
  const PointMove move(field_from_world * keyframes[keyframe].world_from_sensor);
  for (const PackedPoint& packed : keyframes[keyframe].points) field.insert(move(unpack(packed, voxel_size)));
}

}  // namespace cairn
