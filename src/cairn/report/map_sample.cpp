#include "cairn/report/map_sample.h"

#include <algorithm>

namespace cairn {

MapSample sample_map(const NeuralMap& map, std::span<const KeyframeId> keyframes, std::size_t most_points) {
  MapSample sample;
  Eigen::AlignedBox3d visited;
  for (const KeyframeId id : keyframes) {
    visited.extend(map.keyframes[id].world_from_sensor.translation());
    sample.total += map.keyframes[id].points.size();
  }
  if (sample.total == 0) return sample;

  constexpr double kPackedReach = 887;  // voxels: the diagonal of what a PackedPoint can hold
  sample.centre = visited.center();
  sample.step = (visited.sizes().maxCoeff() / 2 + kPackedReach * map.voxel_size) / 32767;
  const auto steps_per_metre = static_cast<float>(1 / sample.step);
  const float height_steps_per_metre = ShownPoint::kHeightStepsPerVoxel / map.voxel_size;
  const std::size_t shown = std::min(sample.total, most_points);
  sample.points.reserve(shown);

  std::size_t first = 0;  // The number of the keyframe's first point among all.
  for (const KeyframeId id : keyframes) {
    const Keyframe& keyframe = map.keyframes[id];
    const Eigen::Matrix3f turn = keyframe.world_from_sensor.linear().cast<float>();
    const Eigen::Vector3f shift =
        ((keyframe.world_from_sensor.translation() - sample.centre) / sample.step).cast<float>();
    while (sample.points.size() < shown) {
      const std::size_t index = sample.points.size() * sample.total / shown - first;
      if (index >= keyframe.points.size()) break;
      const NeuralPoint point = unpack(keyframe.points[index], map.voxel_size);
      const Eigen::Vector3f offset = turn * point.position;
      ShownPoint& out = sample.points.emplace_back();
      Eigen::Vector3<std::int16_t>::Map(out.position.data()) =
          (shift + steps_per_metre * offset).cast<std::int16_t>();
      out.height = static_cast<std::int16_t>(offset.z() * height_steps_per_metre);
      Eigen::Vector3<std::int8_t>::Map(out.normal.data()) = (127 * turn * point.normal()).cast<std::int8_t>();
    }
    first += keyframe.points.size();
  }
  return sample;
}

}  // namespace cairn
