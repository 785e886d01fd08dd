#pragma once

#include <cstdint>
#include <vector>

#include "cairn/sim/surface.h"

namespace cairn::sim {

/// How one triangle looks. Its texture is projected along the axis nearest to its normal.
struct Face {
  Eigen::Vector3f normal;
  Eigen::Vector3f rgb;  ///< Linear light, shaded.
  std::uint32_t texture_seed;
  std::uint16_t look;  ///< Where neighbouring pixels differ in this, there is an edge between them.
  std::uint8_t axis;
};

/// A mesh as cameras see it. An object's look depends on the seed and on where it stands.
struct PaintedMesh {
  PaintedMesh(const Mesh& mesh, std::uint64_t seed);

  Surface surface;
  std::vector<Face> faces;  ///< One for each triangle.
  Eigen::AlignedBox3f bounds;
};

}  // namespace cairn::sim
