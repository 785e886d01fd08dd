#pragma once

#include <vector>

#include "cairn/export/tile_mesh.h"
#include "cairn/map/colour.h"

namespace cairn {

/// A neural point as it colours a tile's mesh.
struct ColourSource {
  Eigen::Vector3f position;  ///< In cells from the tile's origin.
  Eigen::Matrix3f axes;
  ColourFeature feature;
};

/// For each vertex, a blend of what the nearest points on its side of the surface decode to there.
std::vector<Rgb> colour_tile(const TileMesh& mesh, const std::vector<ColourSource>& sources,
                             const ColourDecoder& decoder, const PatchShape& shape);

}  // namespace cairn
