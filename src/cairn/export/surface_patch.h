#pragma once

#include "cairn/core/pose.h"
#include "cairn/map/neural_point.h"
#include "cairn/map/voxel.h"

namespace cairn {

/// What neural points say about one grid corner, as sums weighted by `weight`. Lengths are in voxels.
struct Evidence {
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  float weight = 0;
  Eigen::Vector3f aside = Eigen::Vector3f::Zero();  ///< From the points to the corner, along their surfaces.
  float distance = 0;

  Evidence& operator+=(const Evidence& other) {
    normal += other.normal;
    weight += other.weight;
    aside += other.aside;
    distance += other.distance;

    return *this;
  }
};

/// The ellipsoid of grid corners that a neural point speaks for. Half-axes, in voxels.
struct PatchShape {
  explicit PatchShape(double voxels_per_cell);

  /// The half-sides, in cells, of the box around it.
  [[nodiscard]] Eigen::Array3f extent(const Eigen::Vector3f& normal) const;
  [[nodiscard]] double corners() const;

  float cell;    ///< A grid cell's side.
  float along;   ///< Along the surface.
  float across;  ///< Along the normal.
};

/// A neural point's piece of the field, placed on a grid whose corners lie at whole numbers of cells.
/// Its floats are measured from the point itself, so a corner gets the same bits whichever tile asks.
class SurfacePatch {
 public:
  /// `point` is in the sensor's frame, and `position` is its place in the world, in cells.
  SurfacePatch(const NeuralPoint& point, const Pose& world_from_sensor, const Eigen::Vector3d& position,
               const Decoder& decoder, const PatchShape& shape);

  [[nodiscard]] Eigen::Vector3f normal() const { return normal_; }

  /// Calls `visit(corner, evidence)` for its corners in the box from `low` to `high`, inclusive.
  template <typename Visit>
  void for_each_corner(const Cell& low, const Cell& high, const Visit& visit) const {
    const Eigen::Array3f extent = shape_.extent(normal_);
    const Cell first = (cell_at(fraction_.array() - extent) + 1).max(low - home_);
    const Cell last = cell_at(fraction_.array() + extent).min(high - home_);
    for (int z = first.z(); z <= last.z(); ++z) {
      for (int y = first.y(); y <= last.y(); ++y) {
        for (int x = first.x(); x <= last.x(); ++x) {
          const Cell step(x, y, z);
          const Eigen::Vector3f offset = (step.cast<float>().matrix() - fraction_) * shape_.cell;
          const float height = offset.dot(normal_);
          const float reach =
              offset.squaredNorm() * per_along_ + height * height * (per_across_ - per_along_);
          if (reach < 1) visit(Cell(home_ + step), evidence(offset, height, reach));
        }
      }
    }
  }

 private:
  using Hidden = Eigen::Array<float, kHiddenUnits, 1>;

  [[nodiscard]] Evidence evidence(const Eigen::Vector3f& offset, float height, float reach) const;

  // The decoder, with the feature and the orientation folded into its first layer.
  std::array<Hidden, 3> by_offset_;
  Hidden bound_;
  Hidden output_;
  float bias_;

  PatchShape shape_;
  float per_along_;  ///< Inverse squares of the half-axes.
  float per_across_;
  Cell home_;
  Eigen::Vector3f fraction_;
  Eigen::Vector3f normal_;
  float trust_;
};

}  // namespace cairn
