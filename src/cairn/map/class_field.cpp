#include "cairn/map/class_field.h"

#include "cairn/map/classes.h"

namespace cairn {
namespace {

constexpr double kFarthestSurfel = 1e9;  // Voxels. Cells are numbered with 32-bit integers.

bool indexable(const Eigen::Vector3d& voxels) { return (voxels.array().abs() < kFarthestSurfel).all(); }

}  // namespace

ClassField::ClassField(const NeuralMap& map) : voxel_size_(map.voxel_size) {
  if (!map.labelled()) return;
  origin_ = map.keyframes.front().world_from_sensor.translation();
  std::vector<Surfel> surfels;
  for (const KeyframeId id : map.main_piece()) {
    const Keyframe& keyframe = map.keyframes[id];
    const PointMove move(Eigen::Translation3d(-origin_) * keyframe.world_from_sensor);
    for (std::size_t i = 0; i < keyframe.classes.size(); ++i) {
      const NeuralPoint point = move(unpack(keyframe.points[i], voxel_size_));
      const Eigen::Vector3f voxels = point.position / voxel_size_;
      if (!keyframe.classes[i].known() || !indexable(voxels.cast<double>())) continue;
      surfels.push_back({voxels, point.orientation.toRotationMatrix()});
      features_.push_back(keyframe.classes[i]);
    }
  }
  index_.emplace(std::move(surfels), 1, kReach);
}

ClassId ClassField::at(const Eigen::Vector3d& position) const {
  if (!index_) return kNoClass;
  const Eigen::Vector3d voxels = (position - origin_) / voxel_size_;
  if (!indexable(voxels)) return kNoClass;
  return decode_class(*index_, features_, voxels.cast<float>(), Eigen::Vector3f::Zero(), kReach);
}

}  // namespace cairn
