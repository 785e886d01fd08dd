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
constexpr std::size_t kLongestName = 64;

template <typename Network>
bool is_plausible(const Network& decoder) {
  return std::ranges::all_of(std::bit_cast<std::array<float, sizeof decoder / sizeof(float)>>(decoder),
                             [](float weight) { return std::abs(weight) <= kMostWeight; });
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
  if (!keyframe.colours.empty() && keyframe.colours.size() != keyframe.points.size())
    return "colours for only some of its points";
  if (!keyframe.classes.empty() && keyframe.classes.size() != keyframe.points.size())
    return "classes for only some of its points";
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

std::string sparse_fault(const SparseMap& sparse, std::size_t keyframes) {
  if (sparse.features.empty() && sparse != SparseMap{})
    return "it names no kind of features for its landmarks";
  if (sparse.features.size() > kLongestName ||
      !std::ranges::all_of(sparse.features, [](char c) { return c >= ' ' && c <= '~'; }))
    return "the name of its features is too long or is not printable";
  for (std::size_t i = 0; i < sparse.landmarks.size(); ++i) {
    const MapLandmark& landmark = sparse.landmarks[i];
    if (!(landmark.position.norm() <= kFarthest))
      return fmt::format("landmark {} has a position that is not finite or is too far away", i);
    if (landmark.seen_by.empty() || std::ranges::max(landmark.seen_by) >= keyframes)
      return fmt::format("landmark {} is seen by no keyframe, or by one that does not exist", i);
  }
  return {};
}

std::string object_fault(const NeuralMap& map) {
  const std::vector<std::string>& classes = map.sparse.object_classes;
  const auto misnamed = [](const std::string& name) { return name.empty() || name.size() > kLongestName; };
  if (classes.size() > UINT16_MAX || std::ranges::any_of(classes, misnamed))
    return "it has too many classes of objects, or one whose name is empty or too long";
  const auto is_span = [](float low, float high) { return low >= 0 && low <= high && high <= 1; };
  const auto is_sound = [&](const Detection& object) {
    return object.label < classes.size() && is_span(0, object.score) &&
           is_span(object.box.left, object.box.right) && is_span(object.box.top, object.box.bottom);
  };
  for (std::size_t i = 0; i < map.keyframes.size(); ++i) {
    const std::vector<Detection>& objects = map.keyframes[i].objects;
    if (objects.size() > UINT8_MAX || !std::ranges::all_of(objects, is_sound))
      return fmt::format("keyframe {} has too many objects, or one with no valid class, score or box", i);
  }
  return {};
}

}  // namespace

std::string find_fault(const NeuralMap& map) {
  // A run that never saw a usable scan has no scale yet, and landmarks alone need none.
  const bool unscaled =
      map.voxel_size == 0 && (map.keyframes.empty() || (map.from_cameras() && map.point_count() == 0));
  if (!unscaled && !(map.voxel_size >= kLeastVoxel && map.voxel_size <= kMostVoxel))
    return fmt::format("its voxel size of {} m is outside {} to {} m", map.voxel_size, kLeastVoxel,
                       kMostVoxel);
  if (!is_plausible(map.decoder) || !is_plausible(map.colour_decoder))
    return "its decoder has a weight that is not finite or is too large";
  for (std::size_t i = 0; i < map.keyframes.size(); ++i) {
    if (const char* fault = keyframe_fault(map.keyframes[i]))
      return fmt::format("keyframe {} has {}", i, fault);
  }
  for (std::size_t i = 0; i < map.edges.size(); ++i) {
    if (const char* fault = edge_fault(map.edges[i], map.keyframes.size()))
      return fmt::format("edge {} has {}", i, fault);
  }
  if (std::string fault = object_fault(map); !fault.empty()) return fault;
  return sparse_fault(map.sparse, map.keyframes.size());
}

}  // namespace cairn
