#include "cairn/map/merging.h"

#include <algorithm>

#include "cairn/core/parallel.h"
#include "cairn/map/classes.h"

namespace cairn {
namespace {

constexpr float kSameSpot = 0.9F;     // Voxels: about as far as a spot on a mapped surface gets from a point.
constexpr std::uint8_t kDropped = 0;  // A roughness that no packed point has.
constexpr float kOtherSide = -0.3F;   // Cosine. The two sides of a thin wall are different surfaces.

// Voxels. One pass keeps its points half a voxel apart, and makes no second point on a spot before the sensor
// has gone some way.
constexpr float kCrowded = 0.45F;
constexpr float kLeastTravel = 100;

struct StoredPoint {
  Keyframe* keyframe;
  std::size_t index;

  [[nodiscard]] PackedPoint& packed() const { return keyframe->points[index]; }
  [[nodiscard]] ClassFeature classes() const {
    return keyframe->classes.empty() ? ClassFeature{} : keyframe->classes[index];
  }
};

// If only the dropped point had labels, its class passes on. Its border cannot, being in another frame.
void drop_less_stable(StoredPoint kept, StoredPoint dropped) {
  if (dropped.packed().stability > kept.packed().stability) std::swap(kept, dropped);
  dropped.packed().roughness = kDropped;
  const ClassFeature lost = dropped.classes();
  if (!lost.known() || kept.classes().known()) return;
  kept.keyframe->classes.resize(kept.keyframe->points.size());
  kept.keyframe->classes[kept.index] = only_class(lost.classes[lost.odds < 0 ? 1 : 0]);
}

void erase_dropped(Keyframe& keyframe) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < keyframe.points.size(); ++i) {
    if (keyframe.points[i].roughness == kDropped) continue;
    if (!keyframe.colours.empty()) keyframe.colours[kept] = keyframe.colours[i];
    if (!keyframe.classes.empty()) keyframe.classes[kept] = keyframe.classes[i];
    keyframe.points[kept++] = keyframe.points[i];
  }
  keyframe.points.resize(kept);
  keyframe.points.shrink_to_fit();
  if (!keyframe.colours.empty()) keyframe.colours.resize(kept);
  if (!keyframe.classes.empty()) keyframe.classes.resize(kept);
}

// The nearest point on the same spot of the same surface, in a field of half-size voxels.
PointId twin_of(const NeuralPoint& point, const NeuralField& field) {
  PointId twin = kNoPoint;
  float least = kSameSpot * 2 * field.voxel_size();
  const Eigen::Vector3f normal = point.normal();
  field.for_each_near(point.position, 2, [&](PointId id) {
    const float distance = (field.point(id).position - point.position).norm();
    if (distance < least && field.point(id).normal().dot(normal) > kOtherSide) {
      least = distance;
      twin = id;
    }
  });
  return twin;
}

void merge_piece(NeuralMap& map, const std::vector<KeyframeId>& piece) {
  struct Kept {
    Eigen::Vector3f position;  // Voxels.
    Eigen::Vector3f normal;
    float travelled;
    StoredPoint source;
  };
  std::vector<Kept> kept;
  VoxelIndex index;  // Of half-size voxels.
  const Keyframe* previous = &map.keyframes[piece.front()];
  const Pose piece_from_world = previous->world_from_sensor.inverse();
  float travelled = 0;
  for (const KeyframeId id : piece) {
    Keyframe& keyframe = map.keyframes[id];
    const double step =
        (keyframe.world_from_sensor.translation() - previous->world_from_sensor.translation()).norm();
    travelled += static_cast<float>(step) / map.voxel_size;
    if (keyframe.recording != previous->recording) travelled += 2 * kLeastTravel;
    previous = &keyframe;

    const PointMove move(piece_from_world * keyframe.world_from_sensor);
    for (std::size_t i = 0; i < keyframe.points.size(); ++i) {
      const PackedPoint& packed = keyframe.points[i];
      const NeuralPoint point = move(unpack(packed, map.voxel_size));
      const Kept fresh{point.position / map.voxel_size, point.normal(), travelled, {&keyframe, i}};
      const Cell cell = cell_at(2 * fresh.position);
      const StoredPoint* twin = nullptr;
      float least = kSameSpot;
      index.for_each_near(cell, 2, [&](PointId near) {
        const Kept& old = kept[near];
        const float distance = (old.position - fresh.position).norm();
        if (distance < least && (distance < kCrowded || travelled - old.travelled > kLeastTravel) &&
            old.normal.dot(fresh.normal) > kOtherSide && old.source.packed().roughness != kDropped) {
          least = distance;
          twin = &old.source;
        }
      });
      if (twin != nullptr) drop_less_stable(*twin, fresh.source);
      if (packed.roughness == kDropped) continue;
      index.set(cell, static_cast<PointId>(kept.size()));
      kept.push_back(fresh);
    }
  }
}

}  // namespace

void merge_passes(NeuralMap& map, const std::vector<KeyframeId>& newer,
                  const std::vector<KeyframeId>& older) {
  if (newer.empty() || older.empty()) return;
  const Pose field_from_world = map.keyframes[newer.front()].world_from_sensor.inverse();

  // Half-size voxels, so that points from differently placed grids do not hide one another.
  NeuralField field(map.voxel_size / 2, map.decoder);
  std::vector<StoredPoint> sources;
  for (const KeyframeId id : older) {
    Keyframe& keyframe = map.keyframes[id];
    const PointMove move(field_from_world * keyframe.world_from_sensor);
    for (std::size_t i = 0; i < keyframe.points.size(); ++i) {
      if (field.insert(move(unpack(keyframe.points[i], map.voxel_size))) != kNoPoint)
        sources.push_back({&keyframe, i});
    }
  }
  for (const KeyframeId id : newer) {
    Keyframe& keyframe = map.keyframes[id];
    const PointMove move(field_from_world * keyframe.world_from_sensor);
    std::vector<PointId> twins(keyframe.points.size());
    for_each_index(twins.size(), [&](std::size_t i) {
      twins[i] = twin_of(move(unpack(keyframe.points[i], map.voxel_size)), field);
    });
    for (std::size_t i = 0; i < twins.size(); ++i) {
      if (twins[i] != kNoPoint) drop_less_stable(sources[twins[i]], {&keyframe, i});
    }
  }

  for (const std::vector<KeyframeId>* ids : {&newer, &older}) {
    for (const KeyframeId id : *ids) erase_dropped(map.keyframes[id]);
  }
}

void merge_all_passes(NeuralMap& map) {
  if (map.point_count() == 0) return;
  std::vector<bool> merged(map.keyframes.size());
  for (KeyframeId first = 0; first < merged.size(); ++first) {
    if (merged[first]) continue;
    std::vector<KeyframeId> piece;
    for (const Reached& reached : walk_edges(merged.size(), map.edges, first)) {
      piece.push_back(reached.keyframe);
      merged[reached.keyframe] = true;
    }
    std::ranges::sort(piece);
    merge_piece(map, piece);
  }
  for (Keyframe& keyframe : map.keyframes) erase_dropped(keyframe);
}

}  // namespace cairn
