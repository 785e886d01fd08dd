#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cairn/export/cube_cases.h"
#include "cairn/export/surface_patch.h"

namespace cairn {

constexpr int kTileCells = 32;

using Triangle = std::array<std::uint32_t, 3>;

/// A vertex on an edge of the grid. All but `fraction` together name it.
struct TileVertex {
  Cell corner;  ///< The edge's lower end, from the tile's origin.
  std::uint8_t axis;
  std::uint8_t sheet;  ///< 1 for the second side of something thin.
  float fraction;
};

struct TileMesh {
  Cell origin;  ///< In cells.
  std::vector<TileVertex> vertices;
  std::vector<Triangle> triangles;
};

/// Marching cubes on one tile after another.
class TileMesher {
 public:
  explicit TileMesher(const PatchShape& shape);

  void start(const Cell& origin);
  void add(const SurfacePatch& patch);
  TileMesh finish();

 private:
  static constexpr std::int32_t kNone = -1;

  struct Corner {
    Cell at;
    /// While adding: from the patches that face one half of all directions, and the other. Then the means
    /// for each sheet, which are the same unless `two_sided`.
    std::array<Evidence, 2> sides{};
    bool two_sided = false;
    std::array<std::array<std::int32_t, 3>, 2> vertices{{{kNone, kNone, kNone}, {kNone, kNone, kNone}}};
  };
  using Cube = std::array<Corner*, 8>;

  std::int32_t& slot(const Cell& at);
  static void settle(Corner& corner);
  void march(const Cube& cube, int sheet);
  void add_triangle(const Cube& cube, const CubeTriangle& edges, int sheet);

  PatchShape shape_;
  std::vector<std::int32_t> slots_;  ///< For every corner of the tile, its place in `corners_`.
  std::vector<Corner> corners_;      ///< Only those that a patch reached.
  TileMesh mesh_;
};

}  // namespace cairn
