#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "cairn/core/pose.h"
#include "cairn/core/scan.h"

namespace cairn::sim {

/// What a camera sees of an object.
enum class Material : std::uint8_t { kPlaster, kGround, kPaint, kWood, kFoliage };

/// Triangles, and the solids that scenes are built from. Solids may overlap and are not trimmed.
struct Mesh {
  Points vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;

  /// An object's triangles run up to the next one's. Any before the first object are of plaster.
  struct Object {
    std::size_t first_triangle;
    Material material;
  };
  std::vector<Object> objects{};

  /// What is added next has a colour and a texture of its own. Faces that overlap in one plane must belong
  /// to one object, or they flicker.
  void begin(Material material) { objects.push_back({triangles.size(), material}); }

  /// A sheet through `vertex(row, column)`. Triangles of no area are left out.
  void add_sheet(int rows, int columns, const std::function<Eigen::Vector3d(int, int)>& vertex);

  void add_box(const Pose& mesh_from_part, const Eigen::Vector3d& low, const Eigen::Vector3d& high);
  void add_cylinder(const Pose& mesh_from_part, double radius, double height);  ///< From the origin along z.
  void add_ellipsoid(const Pose& mesh_from_part, const Eigen::Vector3d& centre, const Eigen::Vector3d& radii);
};

/// An upright frame at `position` and `height`, turned by `yaw` radians.
Pose upright(const Eigen::Vector2d& position, double height = 0, double yaw = 0);

}  // namespace cairn::sim
