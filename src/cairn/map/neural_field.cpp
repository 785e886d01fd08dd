#include "cairn/map/neural_field.h"

#include <cstddef>
#include <limits>

#include "cairn/map/kernels.h"

namespace cairn {

PointId NeuralField::insert(const NeuralPoint& point) {
  if (point_in_voxel(point.position) != kNoPoint) return kNoPoint;
  const auto id = static_cast<PointId>(points_.size());
  points_.push_back(point);
  index_.set(cell(point.position), id);
  return id;
}

void NeuralField::remove(PointId id) {
  index_.set(cell(points_.back().position), id);
  index_.erase(cell(points_[id].position));
  points_[id] = points_.back();
  points_.pop_back();
}

Neighbours NeuralField::neighbours(const Eigen::Vector3f& at) const {
  std::array<PointId, 32> candidates;
  std::uint32_t count = 0;
  for_each_near(at, 1, [&](PointId id) { candidates[count++] = id; });

  // Positive floats order like their bits, so the low five can carry the candidate through a branchless sort.
  constexpr std::uint32_t kSlot = 31;
  const std::uint32_t too_far = std::bit_cast<std::uint32_t>(kReach * kReach * voxel_size_ * voxel_size_);
  candidates[kSlot] = kNoPoint;
  std::array<std::uint32_t, kNeighbours> best;
  best.fill(too_far | kSlot);
  for (std::uint32_t i = 0; i < count; ++i) {
    const float squared = (points_[candidates[i]].position - at).squaredNorm();
    std::uint32_t key = (std::bit_cast<std::uint32_t>(squared) & ~kSlot) | i;
#pragma GCC unroll 6
    for (std::uint32_t& kept : best) {
      const std::uint32_t lower = kept < key ? kept : key;
      key ^= kept ^ lower;
      kept = lower;
    }
  }
  Neighbours result;
  for (int k = 0; k < kNeighbours; ++k) result[k] = candidates[best[k] & kSlot];
  return result;
}

PointId NeuralField::nearest(const Eigen::Vector3f& at) const {
  PointId best = kNoPoint;
  float least = std::numeric_limits<float>::max();
  const auto consider = [&](PointId id) {
    const float squared = (points_[id].position - at).squaredNorm();
    best = squared < least ? id : best;
    least = std::min(least, squared);
  };
  for_each_near(at, 1, consider);
  if (best != kNoPoint) return best;
  index_.for_each_block_near(cell(at), consider);
  if (best != kNoPoint) for_each_near((points_[best].position + at) / 2, 2, consider);
  return best;
}

void NeuralField::evaluate(std::span<const Eigen::Vector3f> queries, std::span<FieldValue> values,
                           const std::optional<Eigen::Vector3f>& viewpoint) const {
  static_assert(sizeof(NeuralPoint) == PointLayout::kStride * sizeof(float) &&
                offsetof(NeuralPoint, orientation) == PointLayout::kOrientation * sizeof(float) &&
                offsetof(NeuralPoint, feature) == PointLayout::kFeature * sizeof(float) &&
                offsetof(NeuralPoint, position) == PointLayout::kPosition * sizeof(float) &&
                offsetof(NeuralPoint, roughness) == PointLayout::kRoughness * sizeof(float));
  QueryBatch batch{};
  std::array<std::size_t, kBatch> source{};
  int lanes = 0;
  const auto flush = [&] {
    blend_neighbours(decoder_, reinterpret_cast<const float*>(points_.data()), voxel_size_, batch);
    for (int i = 0; i < lanes; ++i) {
      values[source[i]] = {batch.distance[i], batch.gradient.get<Eigen::Vector3f>(i),
                           batch.normal.get<Eigen::Vector3f>(i), batch.roughness[i]};
    }
    lanes = 0;
  };
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const Neighbours near = neighbours(queries[i]);
    if (near[0] == kNoPoint) {
      values[i] = {};
      continue;
    }
    for (int k = 0; k < kNeighbours; ++k) batch.neighbours[k][lanes] = near[k];
    batch.position.set(lanes, queries[i]);
    if (viewpoint) batch.to_viewer.set(lanes, Eigen::Vector3f((*viewpoint - queries[i]).normalized()));
    source[lanes] = i;
    if (++lanes == kBatch) flush();
  }
  if (lanes > 0) flush();
}

}  // namespace cairn
