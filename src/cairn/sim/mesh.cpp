#include "cairn/sim/mesh.h"

#include <cmath>

namespace cairn::sim {
namespace {

constexpr int kRoundSides = 10;

Eigen::Vector3d on_circle(int side, double radius, double z) {
  const double angle = 360 * kDegree * (side % kRoundSides) / kRoundSides;
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

}  // namespace

void Mesh::add_sheet(int rows, int columns, const std::function<Eigen::Vector3d(int, int)>& vertex) {
  const auto add_triangle = [this](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    if ((vertices[b] - vertices[a]).cross(vertices[c] - vertices[a]).norm() > 1e-8F) {
      triangles.push_back({a, b, c});
    }
  };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const auto here = static_cast<std::uint32_t>(vertices.size());
      vertices.emplace_back(vertex(row, column).cast<float>());
      if (row == 0 || column == 0) continue;
      const std::uint32_t below = here - columns;
      add_triangle(below - 1, below, here);
      add_triangle(below - 1, here, here - 1);
    }
  }
}

void Mesh::add_box(const Pose& mesh_from_part, const Eigen::Vector3d& low, const Eigen::Vector3d& high) {
  // Bits 0, 1 and 2 of a corner's number choose the high x, y and z.
  constexpr std::array<std::array<std::uint32_t, 4>, 6> kFaces{
      {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}};
  const auto first = static_cast<std::uint32_t>(vertices.size());
  const Eigen::AlignedBox3d box(low, high);
  for (int corner = 0; corner < 8; ++corner) {
    const Eigen::Vector3d local = box.corner(static_cast<Eigen::AlignedBox3d::CornerType>(corner));
    vertices.emplace_back((mesh_from_part * local).cast<float>());
  }
  for (const auto& [a, b, c, d] : kFaces) {
    triangles.push_back({first + a, first + b, first + c});
    triangles.push_back({first + a, first + c, first + d});
  }
}

void Mesh::add_cylinder(const Pose& mesh_from_part, double radius, double height) {
  add_sheet(4, kRoundSides + 1, [&](int ring, int side) {
    const bool on_axis = ring == 0 || ring == 3;
    return mesh_from_part * on_circle(side, on_axis ? 0 : radius, ring < 2 ? 0 : height);
  });
}

void Mesh::add_ellipsoid(const Pose& mesh_from_part, const Eigen::Vector3d& centre,
                         const Eigen::Vector3d& radii) {
  constexpr int kBands = 6;
  add_sheet(kBands + 1, kRoundSides + 1, [&](int ring, int side) {
    const double polar = 180 * kDegree * ring / kBands;
    const Eigen::Vector3d local =
        centre + radii.cwiseProduct(on_circle(side, std::sin(polar), -std::cos(polar)));
    return mesh_from_part * local;
  });
}

Pose upright(const Eigen::Vector2d& position, double height, double yaw) {
  return Eigen::Translation3d(position.x(), position.y(), height) *
         Eigen::AngleAxisd(yaw, Eigen::Vector3d::UnitZ());
}

}  // namespace cairn::sim
