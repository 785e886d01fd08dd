#include "cairn/map/upright.h"

#include <Eigen/LU>
#include <cmath>

namespace cairn {
namespace {

constexpr std::size_t kNormals = 3000;
constexpr std::size_t kNormalsPerCandidate = 10;
constexpr double kLeastLevelShare = 0.03;
constexpr double kUsualRoll = 8 * kDegree, kMostRoll = 25 * kDegree;
constexpr double kMostPitch = 70 * kDegree;
constexpr double kTolerance = 10 * kDegree;

std::vector<Eigen::Vector3d> sample_normals(const NeuralMap& map, std::span<const KeyframeId> keyframes) {
  std::size_t total = 0;
  for (const KeyframeId id : keyframes) total += map.keyframes[id].points.size();
  std::vector<Eigen::Vector3d> normals;
  std::size_t next = 0;
  for (const KeyframeId id : keyframes) {
    const Keyframe& keyframe = map.keyframes[id];
    for (; next < keyframe.points.size(); next += 1 + total / kNormals) {
      const Eigen::Vector3f normal = unpack(keyframe.points[next], map.voxel_size).normal();
      normals.emplace_back(keyframe.world_from_sensor.linear() * normal.cast<double>());
    }
    next -= keyframe.points.size();
  }
  return normals;
}

// The sum of the normals that point about along `up` or against it, turned to agree.
Eigen::Vector3d level_sum(const std::vector<Eigen::Vector3d>& normals, const Eigen::Vector3d& up) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& normal : normals) {
    if (std::abs(normal.dot(up)) > std::cos(kTolerance)) sum += std::copysign(1.0, normal.dot(up)) * normal;
  }
  return sum;
}

}  // namespace

Eigen::Vector3d find_up(const NeuralMap& map, std::span<const KeyframeId> keyframes) {
  if (!map.from_cameras()) return Eigen::Vector3d::UnitZ();
  Eigen::Matrix3d sideways = Eigen::Matrix3d::Zero();
  Eigen::Vector3d top = -1e-6 * Eigen::Vector3d::UnitY();
  for (const KeyframeId id : keyframes) {
    const Eigen::Matrix3d axes = map.keyframes[id].world_from_sensor.linear();
    sideways += axes.col(0) * axes.col(0).transpose() / keyframes.size();
    top -= axes.col(1);
  }
  // As the camera turns, its x axis sweeps the level plane. Until then, the top of the image is the best
  // guess.
  const Eigen::Vector3d held =
      ((sideways + kUsualRoll * kUsualRoll * Eigen::Matrix3d::Identity()).inverse() * top).normalized();

  const std::vector<Eigen::Vector3d> normals = sample_normals(map, keyframes);
  Eigen::Vector3d up = held;
  double best = 0;
  for (std::size_t i = 0; i < normals.size(); i += kNormalsPerCandidate) {
    const Eigen::Vector3d& candidate = normals[i];
    if (candidate.dot(held) < std::cos(kMostPitch) ||
        candidate.dot(sideways * candidate) > kMostRoll * kMostRoll)
      continue;
    const double level = level_sum(normals, candidate).norm();
    if (level > kLeastLevelShare * static_cast<double>(normals.size()) &&
        level * candidate.dot(held) > best) {
      best = level * candidate.dot(held);
      up = candidate;
    }
  }
  for (int round = 0; best > 0 && round < 5; ++round) up = level_sum(normals, up).normalized();
  return up;
}

Eigen::Quaterniond shortest_turn_to_z(const Eigen::Vector3d& up) {
  if (up.z() < 1e-12 - 1) return {0, 1, 0, 0};
  return Eigen::Quaterniond(1 + up.z(), up.y(), -up.x(), 0).normalized();
}

}  // namespace cairn
