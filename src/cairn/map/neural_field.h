#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cairn/map/neural_point.h"
#include "cairn/map/voxel_index.h"

namespace cairn {

constexpr int kNeighbours = 6;

/// How far a neural point's surface reaches, in voxels.
constexpr float kReach = 1.8F;

/// Nearest first, padded with kNoPoint.
using Neighbours = std::array<PointId, kNeighbours>;

struct FieldValue {
  float distance = 0;                                  ///< Metres, positive in free space.
  Eigen::Vector3f gradient = Eigen::Vector3f::Zero();  ///< The exact derivative of `distance`.
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();    ///< The neighbours' gradients, blended.
  float roughness = kUnknownRoughness;                 ///< The neighbours', blended.

  /// False where no surface is in reach; the other members then mean nothing.
  [[nodiscard]] bool known() const { return roughness < kUnknownRoughness; }
};

/// Neural points in one frame, indexed by voxel: a signed distance field near their surfaces.
class NeuralField {
 public:
  explicit NeuralField(float voxel_size, const Decoder& decoder = shipped_decoder())
      : voxel_size_(voxel_size), per_metre_(1 / voxel_size), decoder_(decoder) {}

  [[nodiscard]] float voxel_size() const { return voxel_size_; }
  [[nodiscard]] const Decoder& decoder() const { return decoder_; }
  [[nodiscard]] const std::vector<NeuralPoint>& points() const { return points_; }
  [[nodiscard]] const NeuralPoint& point(PointId id) const { return points_[id]; }

  /// The caller may change everything but the position.
  NeuralPoint& point(PointId id) { return points_[id]; }

  /// Returns kNoPoint, and changes nothing, if the voxel is taken.
  PointId insert(const NeuralPoint& point);

  /// The last point takes over `id`.
  void remove(PointId id);

  [[nodiscard]] PointId point_in_voxel(const Eigen::Vector3f& at) const { return index_.find(cell(at)); }

  template <typename Visit>
  void for_each_near(const Eigen::Vector3f& at, int voxels, const Visit& visit) const {
    index_.for_each_near(cell(at), voxels, visit);
  }

  [[nodiscard]] Neighbours neighbours(const Eigen::Vector3f& at) const;

  /// The nearest point, or beyond a voxel one that is nearly so. Finds none past four to eight voxels.
  [[nodiscard]] PointId nearest(const Eigen::Vector3f& at) const;

  /// Runs on the calling thread. Surfaces that face away from a `viewpoint` are left out.
  void evaluate(std::span<const Eigen::Vector3f> queries, std::span<FieldValue> values,
                const std::optional<Eigen::Vector3f>& viewpoint = {}) const;

 private:
  [[nodiscard]] Cell cell(const Eigen::Vector3f& at) const { return cell_at(at * per_metre_); }

  float voxel_size_;
  float per_metre_;
  Decoder decoder_;
  std::vector<NeuralPoint> points_;
  VoxelIndex index_;
};

}  // namespace cairn
