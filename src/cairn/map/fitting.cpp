#include "cairn/map/fitting.h"

#include "cairn/core/parallel.h"
#include "cairn/core/random.h"

namespace cairn {
namespace {

constexpr int kPointsPerRay = 4;
constexpr float kLargestTilt = 0.98F;       // The cosine of 11 degrees.
constexpr float kLeastFitVariance = 0.01F;  // Of an end point, in voxels squared.
constexpr float kOffSurfaceWeight = 0.2F;
constexpr float kEikonalWeight = 20;

// The rays of one scan that end near one neural point.
struct Assignment {
  PointId point = kNoPoint;
  int count = 0;
  std::array<std::uint32_t, FitBatch::kMostRays> rays{};
};

// Each ray trains its neighbours, nearest first, until they have enough. A point is fitted only if it is the
// nearest to some ray. The result is ordered by count, so that the lanes of a batch have equal work.
std::vector<Assignment> assign_rays(const NeuralField& field, const Points& hits) {
  std::vector<Neighbours> near(hits.size());
  for_each_index(hits.size(), [&](std::size_t i) { near[i] = field.neighbours(hits[i]); });

  std::vector<Assignment> assignments;
  std::vector<int> slots(field.points().size(), -1);
  for (int rank = 0; rank < kPointsPerRay; ++rank) {
    for (std::uint32_t ray = 0; ray < hits.size(); ++ray) {
      const PointId id = near[ray][rank];
      if (id == kNoPoint) continue;
      if (slots[id] < 0) {
        if (rank > 0) continue;
        slots[id] = static_cast<int>(assignments.size());
        assignments.push_back({id});
      }
      Assignment& assignment = assignments[slots[id]];
      if (assignment.count < FitBatch::kMostRays) assignment.rays[assignment.count++] = ray;
    }
  }
  std::partition(assignments.begin(), assignments.end(),
                 [](const Assignment& a) { return a.count > FitBatch::kMostRays / 2; });
  return assignments;
}

void start_surface(NeuralPoint& point, FitMemory& memory, const LocalPlane& plane) {
  // The shortest turn from z to the normal; the tiny term settles the opposite direction.
  const Eigen::Vector3f& n = plane.normal;
  point.orientation = Eigen::Quaternionf(1 + n.z(), 1e-12F - n.y(), n.x(), 0).normalized();
  point.feature.setZero();
  point.roughness = plane.roughness;
  memory.information.fill(0);
  for (int f = 0; f < kFeatures; ++f) memory.information[f * (f + 3) / 2] = 1;
}

// Checks grow rarer as a point ages. The feature can tilt a surface only so far, so past that it starts
// again.
void check_orientation(const NeuralField& field, NeuralPoint& point, FitMemory& memory,
                       std::span<const Eigen::Vector3f> hits, const Viewpoint& viewpoint) {
  LocalPlane plane = local_plane(field, point.position, hits, viewpoint);
  memory.next_plane =
      std::min(memory.fits * (plane.provisional ? 2 : 4) + (plane.provisional ? 1 : 2), 0xFFFF);
  if (plane.roughness >= kUnknownRoughness) return;
  if (!point.has_surface() || plane.normal.dot(point.normal()) < kLargestTilt)
    start_surface(point, memory, plane);
}

class BatchFitter {
 public:
  BatchFitter(NeuralField& field, std::vector<FitMemory>& memory, const Points& hits,
              const Viewpoint& viewpoint, std::uint32_t scan)
      : field_(field), memory_(memory), hits_(hits), viewpoint_(viewpoint), scan_(scan) {}

  void add(const Assignment& assignment) {
    NeuralPoint& point = field_.point(assignment.point);
    FitMemory& memory = memory_[assignment.point];
    std::array<Eigen::Vector3f, FitBatch::kMostRays> ends;
    for (int i = 0; i < assignment.count; ++i) ends[i] = hits_[assignment.rays[i]];
    const std::span<const Eigen::Vector3f> hits(ends.data(), assignment.count);

    if (memory.fits >= memory.next_plane) check_orientation(field_, point, memory, hits, viewpoint_);
    if (memory.fits < 0xFFFE) ++memory.fits;
    if (!point.has_surface()) return;
    const Eigen::Matrix3f point_from_field = point.orientation.conjugate().toRotationMatrix();
    const Eigen::Vector3f to_viewer = point_from_field * (viewpoint_.position - point.position).normalized();
    if (to_viewer.z() < kFacingAway) return;  // These rays hit the other side of something thin.

    sample(point, point_from_field / field_.voxel_size(), hits, to_viewer, Random(scan_, assignment.rays[0]));
    batch_.feature.set(lanes_, point.feature);
    batch_.information.set(lanes_, memory.information);
    ids_[lanes_] = assignment.point;
    if (++lanes_ == kBatch) flush();
  }

  void flush() {
    if (lanes_ == 0) return;
    fit_features(field_.decoder(), batch_);
    for (int lane = 0; lane < lanes_; ++lane) {
      NeuralPoint& point = field_.point(ids_[lane]);
      FitMemory& memory = memory_[ids_[lane]];
      point.feature = batch_.feature.get<Feature>(lane).cwiseMax(-kLargestFeature).cwiseMin(kLargestFeature);
      memory.information = batch_.information.get<decltype(memory.information)>(lane);
      const float misfit = std::min(batch_.misfit[lane] / total_weight_[lane], 0.5F);
      point.roughness +=
          (misfit - point.roughness) * std::max(1.0F / static_cast<float>(memory.fits + 2), 0.15F);
    }
    lanes_ = 0;
    batch_.rays = 0;
  }

 private:
  static constexpr float kLargestFeature = 6;

  void sample(const NeuralPoint& point, const Eigen::Matrix3f& to_local,
              std::span<const Eigen::Vector3f> hits, const Eigen::Vector3f& to_viewer, Random random) {
    const float precision = 1 / (kLeastFitVariance + point.roughness);
    const int count = static_cast<int>(hits.size());
    total_weight_[lanes_] = 0;
    for (int i = 0; i < FitBatch::kMostRays; ++i) {
      FitBatch::Sample& end = batch_.end_points[i];
      end.weight[lanes_] = 0;
      if (i >= count) continue;
      const Eigen::Vector3f local = to_local * (hits[i] - point.position);
      end.position.set(lanes_, local);
      end.weight[lanes_] = precision / (1 + 2 * local.squaredNorm());
      total_weight_[lanes_] += end.weight[lanes_];
    }
    batch_.rays = std::max(batch_.rays, count);

    // One sample in front of the surface and one behind, most of them close to it. A distance along the ray
    // overstates that to a slanted surface, so the label is projected on the normal.
    for (int i = 0; i < FitBatch::kRaysAlong; ++i) {
      const FitBatch::Sample& end = batch_.end_points[i * (count - 1)];
      const float along = random.uniform() * random.uniform() * (i == 0 ? 1.5F : -1.0F);
      FitBatch::SampleAlongRay& off = batch_.along_rays[i];
      off.position.set(lanes_,
                       Eigen::Vector3f(end.position.get<Eigen::Vector3f>(lanes_) + along * to_viewer));
      off.label[lanes_] = along * to_viewer.z();
      off.weight[lanes_] = kOffSurfaceWeight * end.weight[lanes_];
    }
    batch_.eikonal.position.set(
        lanes_, Eigen::Vector3f(random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-0.5F, 0.5F)));
    batch_.eikonal.weight[lanes_] = kEikonalWeight;
  }

  FitBatch batch_{};
  NeuralField& field_;
  std::vector<FitMemory>& memory_;
  const Points& hits_;
  const Viewpoint& viewpoint_;
  std::uint32_t scan_;
  int lanes_ = 0;
  std::array<PointId, kBatch> ids_{};
  Lanes total_weight_{};
};

}  // namespace

void fit_scan(NeuralField& field, std::vector<FitMemory>& memory, const Points& hits,
              const Viewpoint& viewpoint, std::uint32_t scan) {
  const std::vector<Assignment> assignments = assign_rays(field, hits);
  for_each_chunk(assignments.size(), 256, [&](std::size_t begin, std::size_t end) {
    BatchFitter fitter(field, memory, hits, viewpoint, scan);
    for (std::size_t i = begin; i < end; ++i) {
      if (i + 4 < end) {
        const FitMemory& ahead = memory[assignments[i + 4].point];
        __builtin_prefetch(&ahead);
        __builtin_prefetch(&ahead.information[kTriangle / 2]);
        __builtin_prefetch(&ahead.fits);
      }
      fitter.add(assignments[i]);
    }
    fitter.flush();
  });
}

}  // namespace cairn
