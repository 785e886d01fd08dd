#include "cairn/map/merging.h"

namespace cairn {
namespace {

constexpr float kSameSpot = 0.9F;     // Voxels: about as far as a spot on a mapped surface gets from a point.
constexpr std::uint8_t kDropped = 0;  // A roughness that no packed point has.

}  // namespace

void merge_passes(NeuralMap& map, const std::vector<KeyframeId>& newer,
                  const std::vector<KeyframeId>& older) {
  if (newer.empty() || older.empty()) return;
  const Pose field_from_world = map.keyframes[newer.front()].world_from_sensor.inverse();
  const auto for_each_point = [&](const std::vector<KeyframeId>& ids, const auto& visit) {
    for (const KeyframeId id : ids) {
      const PointMove move(field_from_world * map.keyframes[id].world_from_sensor);
      for (PackedPoint& packed : map.keyframes[id].points)
        visit(packed, move(unpack(packed, map.voxel_size)));
    }
  };

  // Half-size voxels, so that points from differently placed grids do not hide one another.
  NeuralField field(map.voxel_size / 2, map.decoder);
  std::vector<PackedPoint*> sources;
  for_each_point(older, [&](PackedPoint& packed, const NeuralPoint& point) {
    if (field.insert(point) != kNoPoint) sources.push_back(&packed);
  });
  for_each_point(newer, [&](PackedPoint& packed, const NeuralPoint& point) {
    PackedPoint* twin = nullptr;
    float least = kSameSpot * map.voxel_size;
    field.for_each_near(point.position, 2, [&](PointId id) {
      const float distance = (field.point(id).position - point.position).norm();
      // The two sides of a thin wall are different surfaces.
      if (distance < least && field.point(id).normal().dot(point.normal()) > -0.3F) {
        least = distance;
        twin = sources[id];
      }
    });
    if (twin != nullptr) (packed.stability > twin->stability ? *twin : packed).roughness = kDropped;
  });

  for (const std::vector<KeyframeId>* ids : {&newer, &older}) {
    for (const KeyframeId id : *ids) {
      std::vector<PackedPoint>& points = map.keyframes[id].points;
      std::erase_if(points, [](const PackedPoint& packed) { return packed.roughness == kDropped; });
      points.shrink_to_fit();
    }
  }
}

}  // namespace cairn
