#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "cairn/core/pose.h"
#include "cairn/core/scan.h"

namespace cairn::sim {

/// Triangles, and the solids that scenes are built from. Solids may overlap and are not trimmed.
struct Mesh {
  Points vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;

  /// A sheet through `vertex(row, column)`. Triangles of no area are left out.
  void add_sheet(int rows, int columns, const std::function<Eigen::Vector3d(int, int)>& vertex);

  void add_box(const Pose& mesh_from_part, const Eigen::Vector3d& low, const Eigen::Vector3d& high);
  void add_cylinder(const Pose& mesh_from_part, double radius, double height);  ///< From the origin along z.
  void add_ellipsoid(const Pose& mesh_from_part, const Eigen::Vector3d& centre, const Eigen::Vector3d& radii);
};

/// An upright frame at `position` and `height`, turned by `yaw` radians.
Pose upright(const Eigen::Vector2d& position, double height = 0, double yaw = 0);

}  // namespace cairn::sim
