#include "cairn/map/registration.h"

#include <Eigen/Cholesky>

#include "cairn/core/parallel.h"
#include "cairn/map/free_space.h"
#include "cairn/map/thinning.h"

namespace cairn {
namespace {

// Voxels squared.
constexpr float kLeastVariance = 0.002F;
constexpr float kLeastCoarseVariance = 0.05F;
constexpr float kFoliageRoughness = 0.08F;

constexpr float kBeamError = 0.001F;      // Radians.
constexpr float kLeastTolerance = 0.06F;  // Metres: three times a LiDAR's usual noise.
constexpr std::size_t kQueryChunk = 128;
constexpr std::size_t kCoarsePoints = 500;

// A wide search aligns each of its many starts with fewer points, to keep within a scan's time.
constexpr std::size_t kFewStarts = 5;
constexpr std::size_t kScoutPoints = 160;

// Calls `visit(first, positions)` on chunks of the scan, placed in the field's frame.
template <typename Visit>
void for_each_placed(const Scan& scan, const SweepPose& pose, const Visit& visit) {
  const Deskewer deskew(pose.motion);
  const Eigen::Isometry3f field_from_sensor = pose.field_from_sensor.cast<float>();
  for_each_chunk(scan.points.size(), kQueryChunk, [&](std::size_t begin, std::size_t end) {
    std::array<Eigen::Vector3f, kQueryChunk> placed;
    for (std::size_t i = begin; i < end; ++i) placed[i - begin] = field_from_sensor * deskew(scan, i);
    visit(begin, std::span<const Eigen::Vector3f>(placed.data(), end - begin));
  });
}

std::vector<Tangent> field_tangents(const NeuralField& field, const Scan& scan, const SweepPose& pose) {
  const Eigen::Vector3f viewpoint = pose.field_from_sensor.translation().cast<float>();
  const float voxel_squared = field.voxel_size() * field.voxel_size();
  std::vector<Tangent> tangents(scan.points.size());
  for_each_placed(scan, pose, [&](std::size_t first, std::span<const Eigen::Vector3f> placed) {
    std::array<FieldValue, kQueryChunk> values;
    field.evaluate(placed, values, viewpoint);
    for (std::size_t i = 0; i < placed.size(); ++i) {
      const FieldValue& value = values[i];
      if (!value.known()) continue;
      // Where the neighbours disagree, their blend is no distance field and its gradient is not of unit
      // length.
      const float stretch = (value.normal.norm() - 1) / 0.15F;
      const float trust = 1 / (1 + stretch * stretch);
      const float variance = (kLeastVariance + value.roughness) * voxel_squared +
                             kBeamError * kBeamError * (placed[i] - viewpoint).squaredNorm();
      tangents[first + i] = {placed[i], value.normal, value.distance, variance, trust * trust};
    }
  });
  return tangents;
}

std::vector<Tangent> nearest_tangents(const NeuralField& field, const Scan& scan, const SweepPose& pose) {
  const float voxel_squared = field.voxel_size() * field.voxel_size();
  std::vector<Tangent> tangents(scan.points.size());
  for_each_placed(scan, pose, [&](std::size_t first, std::span<const Eigen::Vector3f> placed) {
    for (std::size_t i = 0; i < placed.size(); ++i) {
      const PointId id = field.nearest(placed[i]);
      if (id == kNoPoint || !field.point(id).has_surface()) continue;
      const NeuralPoint& point = field.point(id);
      // Foliage has no plane to slide along, so it pulls straight toward itself.
      const Eigen::Vector3f normal =
          point.roughness < kFoliageRoughness ? point.normal() : (placed[i] - point.position).normalized();
      tangents[first + i] = {placed[i], normal, normal.dot(placed[i] - point.position),
                             (kLeastCoarseVariance + point.roughness) * voxel_squared, 1};
    }
  });
  return tangents;
}

// The geometric mean of the counts along the three principal directions.
double balanced(Eigen::Matrix3f facing) {
  facing.diagonal().array() += 0.01F * facing.trace();
  return 3 * std::cbrt(facing.determinant());
}

Agreement judge(const std::vector<Tangent>& tangents, const Scan& scan, const SweepPose& pose,
                float voxel_size) {
  const Deskewer deskew(pose.motion);
  const Eigen::Isometry3f field_from_sensor = pose.field_from_sensor.cast<float>();
  const float tolerance = std::max(voxel_size / 4, kLeastTolerance);
  Agreement result;
  Eigen::Matrix3f near = Eigen::Matrix3f::Zero();
  Eigen::Matrix3f on = Eigen::Matrix3f::Zero();
  for (std::size_t i = 0; i < tangents.size(); ++i) {
    const Tangent& tangent = tangents[i];
    if (tangent.trust == 0) continue;
    // A rough surface catches and misses points by chance, so it says less.
    const Eigen::Matrix3f facing =
        tangent.normal * tangent.normal.transpose() / (1 + tangent.variance / (tolerance * tolerance));
    near += facing;
    const float distance = tangent.distance_at(field_from_sensor * deskew(scan, i));
    if (std::abs(distance) > tolerance) continue;
    on += facing;
    ++result.inliers;
    result.rms += distance * distance;
  }
  if (result.inliers == 0) return result;
  const auto points = static_cast<double>(tangents.size());
  result.rms = std::sqrt(result.rms / result.inliers);
  result.overlap = result.inliers / points;
  result.score = balanced(on) / points;
  result.consistency = balanced(on) / balanced(near);
  result.facing = field_from_sensor.linear().transpose() * on * field_from_sensor.linear();
  return result;
}

}  // namespace

Matrix6d Registration::covariance() const {
  // Points share the map's errors, so the pose is some five times less certain than their count suggests.
  Matrix6d result = 25 * (information + Matrix6d::Identity()).llt().solve(Matrix6d::Identity());
  for (const Twist& direction : unobserved) result += 0.1 * direction * direction.transpose();
  return (result + result.transpose()) / 2;
}

std::vector<Twist> search_ring(int ring, double voxel_size) {
  std::vector<Twist> offsets;
  const auto both_ways = [&](int axis, double amount) {
    for (const double sign : {1, -1}) offsets.emplace_back(sign * amount * Twist::Unit(axis));
  };
  for (int i = ring == 0 ? 1 : 3; i <= (ring == 0 ? 2 : 6); ++i) both_ways(5, i * 12 * kDegree);
  for (const int axis : {3, 4}) both_ways(axis, (ring + 1) * 12 * kDegree);
  for (int i = ring == 0 ? 1 : 2; i <= (ring == 0 ? 1 : 5); ++i) {
    for (const int axis : {0, 1}) both_ways(axis, i * 6 * voxel_size);
  }
  if (ring > 0) {
    both_ways(2, 6 * voxel_size);
    for (const double x : {-6, 6}) {
      for (const double y : {-6, 6}) offsets.emplace_back(voxel_size * Twist{x, y, 0, 0, 0, 0});
    }
  }
  return offsets;
}

SweepPose align_coarsely(const NeuralField& field, const Scan& scan, SweepPose start,
                         const PosePrior& prior) {
  PoseSolver solver(scan, prior);
  float kernel = 4;  // voxels
  for (int round = 0; round < 12; ++round) {
    const std::vector<Tangent> tangents = nearest_tangents(field, scan, start);
    const double moved = (solver.step(tangents, kernel * field.voxel_size(), start) +
                          solver.step(tangents, kernel * field.voxel_size(), start)) /
                         field.voxel_size();
    if (moved < 0.1 && kernel <= 1) break;
    kernel = std::max(kernel * (moved < 0.5 ? 0.4F : 0.85F), 0.7F);
  }
  return start;
}

Registration register_scan(const NeuralField& field, const Scan& scan, const SweepPose& start,
                           const PosePrior& prior) {
  Registration result;
  result.pose = start;
  PoseSolver solver(scan, prior);
  std::vector<Tangent> tangents;
  for (; result.iterations < 8 && !result.converged; ++result.iterations) {
    const bool first = result.iterations == 0;
    tangents = field_tangents(field, scan, result.pose);
    // A step on the tangents costs a fraction of a pass through the field, so each pass serves several.
    const float kernel = (first ? 0.5F : 0.15F) * field.voxel_size();
    double moved = solver.step(tangents, kernel, result.pose);
    if (result.iterations < 2) result.unobserved = solver.hold_unobserved(tangents, result.pose);
    for (int i = 0; i < 2; ++i) moved += solver.step(tangents, kernel, result.pose);
    result.converged = !first && moved < 0.03 * field.voxel_size();
  }
  result.pose.field_from_sensor = orthonormalized(result.pose.field_from_sensor);
  result.agreement = judge(tangents, scan, result.pose, field.voxel_size());
  result.information = solver.information();
  return result;
}

Agreement agreement(const NeuralField& field, const Scan& scan, const SweepPose& pose) {
  return judge(field_tangents(field, scan, pose), scan, pose, field.voxel_size());
}

double free_space_conflict(const NeuralField& field, const Scan& scan, const Registration& registration) {
  if (field.points().empty()) return 0;
  const Points points = deskewed(scan, registration.pose.motion);
  const FreeSpace view(points, registration.pose.field_from_sensor.inverse().cast<float>(),
                       field.voxel_size());
  // Points that few scans hit may have been moving, unless the map has no others.
  const float settled =
      std::min(3.0F, std::ranges::max(field.points(), {}, &NeuralPoint::stability).stability);
  const auto seen_through =
      static_cast<double>(std::ranges::count_if(field.points(), [&](const NeuralPoint& point) {
        return point.stability >= settled && view.contains(point.position);
      }));
  const double confirmed =
      registration.agreement.score * static_cast<double>(thin(points, field.voxel_size()).size());
  return seen_through / (1 + seen_through + confirmed);
}

Registration register_best(const NeuralField& field, const Scan& scan, const std::vector<SweepPose>& starts,
                           const PosePrior& prior) {
  const Scan spread = thinned(scan, 4 * field.voxel_size());
  const Scan sparse = limited(spread.points.size() > kCoarsePoints / 2 ? spread : scan, kCoarsePoints);
  const Scan scouts = limited(sparse, starts.size() > kFewStarts ? kScoutPoints : kCoarsePoints);
  std::vector<SweepPose> aligned(starts.size());
  std::vector<double> scores(starts.size());
  tbb::parallel_for(std::size_t{0}, starts.size(), [&](std::size_t i) {
    aligned[i] = align_coarsely(field, scouts, starts[i], prior);
    if (starts.size() > 1) scores[i] = agreement(field, sparse, aligned[i]).score;
  });

  // Coarse scores are noisy, so close rivals that ended somewhere else are registered too.
  Registration best;
  const double bar = 0.75 * std::ranges::max(scores);
  for (int finalist = 0; finalist < 3; ++finalist) {
    const std::size_t top = std::ranges::max_element(scores) - scores.begin();
    if (scores[top] < bar) break;
    Registration result = register_scan(field, scan, aligned[top], prior);
    if (finalist == 0 || result.agreement.score > best.agreement.score) best = std::move(result);
    for (std::size_t i = 0; i < aligned.size(); ++i) {
      if (within(aligned[top].field_from_sensor, aligned[i].field_from_sensor, field.voxel_size(),
                 2 * kDegree))
        scores[i] = -1;
    }
  }
  return best;
}

}  // namespace cairn
