#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace cairn {

/// Bit `axis` of a cube corner's number is its coordinate along that axis.
struct CubeEdge {
  std::uint8_t corner;  ///< The lower end.
  std::uint8_t axis;

  [[nodiscard]] int upper_corner() const { return corner | 1 << axis; }
  bool operator==(const CubeEdge&) const = default;
};

using CubeTriangle = std::array<CubeEdge, 3>;

/// The marching-cubes triangles that part the corners whose bits are set in `inside` from the others.
/// They wind anticlockwise seen from outside, and meet those of the next cube edge to edge.
const std::vector<CubeTriangle>& cube_triangles(std::uint8_t inside);

}  // namespace cairn
