#pragma once

#include <cmath>

#include "cairn/export/mesher.h"

namespace cairn {

constexpr float kVoxel = 0.25F;

/// A map of flat neural points on exact shapes.
struct MadeMap : NeuralMap {
  explicit MadeMap(const Pose& world_from_sensor = Pose::Identity()) {
    voxel_size = kVoxel;
    decoder = {};  // Each point's surface is then exactly its plane.
    keyframes.emplace_back().world_from_sensor = world_from_sensor;
  }

  /// In the last keyframe's frame.
  void add_point(const Eigen::Vector3f& position, const Eigen::Vector3f& normal) {
    NeuralPoint point;
    point.position = position;
    const Eigen::Vector3f n = normal.normalized();
    point.orientation = Eigen::Quaternionf(1 + n.z(), 1e-12F - n.y(), n.x(), 0).normalized();
    point.roughness = roughness;
    point.stability = stability;
    keyframes.back().points.push_back(pack(point, voxel_size));
  }

  /// Points a voxel apart, on a rectangle that faces along `u` x `v`.
  void add_sheet(const Eigen::Vector3f& corner, const Eigen::Vector3f& u, const Eigen::Vector3f& v) {
    const float rows = std::round(u.norm() / voxel_size);
    const float columns = std::round(v.norm() / voxel_size);
    for (float i = 0; i <= rows; ++i) {
      for (float j = 0; j <= columns; ++j) add_point(corner + u * i / rows + v * j / columns, u.cross(v));
    }
  }

  void add_sphere(float radius) {
    const int count = static_cast<int>(16 * radius * radius / (voxel_size * voxel_size));
    for (int i = 0; i < count; ++i) {
      const float z = 1 - static_cast<float>(2 * i + 1) / static_cast<float>(count);
      const float turn = 2.399963F * static_cast<float>(i);  // The golden angle.
      const Eigen::Vector3f normal(std::sqrt(1 - z * z) * std::cos(turn),
                                   std::sqrt(1 - z * z) * std::sin(turn), z);
      add_point(radius * normal, normal);
    }
  }

  void add_keyframe(const Pose& world_from_sensor, EdgeKind link) {
    const auto id = static_cast<KeyframeId>(keyframes.size());
    keyframes.emplace_back().world_from_sensor = world_from_sensor;
    edges.push_back({.a = id - 1, .b = id, .kind = link});
  }

  // Of the points added next.
  float roughness = 0.001F;
  float stability = 10;
};

inline Pose shifted(double x, double y, double z) { return Pose(Eigen::Translation3d(x, y, z)); }

/// All pieces of the map's mesh as one.
inline MeshPiece whole_mesh(const NeuralMap& map, double resolution) {
  MeshPiece whole;
  Mesher(map, map.main_piece(), resolution).run([&](const MeshPiece& piece) {
    whole.vertices.insert(whole.vertices.end(), piece.own().begin(), piece.own().end());
    for (const Triangle& triangle : piece.triangles) whole.triangles.push_back(piece.numbered(triangle));
  });
  return whole;
}

}  // namespace cairn
