#include "cairn/io/map_faults.h"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <bit>
#include <cmath>

namespace cairn {
namespace {

// Every test here is written so that a NaN fails it.
constexpr float kLeastVoxel = 1e-4F, kMostVoxel = 100;  // metres
constexpr float kMostWeight = 1e6F;
constexpr double kFarthest = 1e8;  // metres; Earth-centred coordinates fit
constexpr double kRounding = 1e-4;

bool is_plausible(const Decoder& decoder) {
  const auto bounded = [](float weight) { return std::abs(weight) <= kMostWeight; };
  return bounded(decoder.bias) && std::ranges::all_of(decoder.units, [&](const Decoder::Unit& unit) {
           return std::ranges::all_of(unit.position, bounded) && std::ranges::all_of(unit.feature, bounded) &&
                  bounded(unit.bias) && bounded(unit.output);
         });
}

const char* pose_fault(const Pose& pose) {
  if (!(pose.translation().norm() <= kFarthest)) return "a position that is not finite or is too far away";
  const Eigen::Matrix3d rotation = pose.linear();
  if (!(rotation.determinant() > 0) || !rotation.allFinite() || !rotation.isUnitary(kRounding))
    return "an orientation that is not a rotation";
  return nullptr;
}

const char* keyframe_fault(const Keyframe& keyframe) {
  for (const PackedPoint& point : keyframe.points) {
    if (std::bit_cast<std::uint32_t>(point.orientation) == 0) return "a point with no orientation";
    if (point.roughness == 0) return "a point with no surface";
  }
  return pose_fault(keyframe.world_from_sensor);
}

const char* edge_fault(const PoseEdge& edge, std::size_t keyframes) {
  if (edge.a >= keyframes || edge.b >= keyframes) return "an end that is not a keyframe";
  if (edge.a == edge.b) return "the same keyframe at both ends";
  if (edge.kind > EdgeKind::kRejectedLoop) return "an unknown kind";
  const Matrix6d& covariance = edge.covariance;
  if (!covariance.allFinite() || !covariance.isApprox(covariance.transpose(), kRounding) ||
      covariance.llt().info() != Eigen::Success) {
    return "a covariance that is not symmetric and positive definite";
  }
  return pose_fault(edge.a_from_b);
}

}  // namespace

std::string find_fault(const NeuralMap& map) {
  // A run that never saw a usable scan has no scale yet.
  const bool unscaled = map.voxel_size == 0 && map.keyframes.empty();
  if (!unscaled && !(map.voxel_size >= kLeastVoxel && map.voxel_size <= kMostVoxel))
    return fmt::format("its voxel size of {} m is outside {} to {} m", map.voxel_size, kLeastVoxel,
                       kMostVoxel);
  if (!is_plausible(map.decoder)) return "its decoder has a weight that is not finite or is too large";
  for (std::size_t i = 0; i < map.keyframes.size(); ++i) {
    if (const char* fault = keyframe_fault(map.keyframes[i]))
      return fmt::format("keyframe {} has {}", i, fault);
  }
  for (std::size_t i = 0; i < map.edges.size(); ++i) {
    if (const char* fault = edge_fault(map.edges[i], map.keyframes.size()))
      return fmt::format("edge {} has {}", i, fault);
  }
  return {};
}

}  // namespace cairn
