#pragma once

#include <vector>

#include "cairn/export/tile_mesh.h"
#include "cairn/map/class_feature.h"
#include "cairn/map/colour.h"
#include "cairn/map/surfel_index.h"

namespace cairn {

/// The neural points that reach a tile and have a feature of some kind. Positions are in cells from its
/// origin.
template <typename Paint>
struct PaintSources {
  std::vector<Surfel> surfels;
  std::vector<Paint> features;
};

/// Gives each vertex of a tile a blend of what the nearest points on its side of the surface decode to there.
class TilePainter {
 public:
  TilePainter(const TileMesh& mesh, const PatchShape& shape);

  [[nodiscard]] std::vector<Rgb> colours(PaintSources<ColourFeature> sources,
                                         const ColourDecoder& decoder) const;
  [[nodiscard]] std::vector<ClassId> classes(PaintSources<ClassFeature> sources) const;

 private:
  float cell_;   ///< Voxels.
  float reach_;  ///< How far a vertex can be from its points, in voxels.
  std::vector<Eigen::Vector3f> positions_;
  std::vector<Eigen::Vector3f> normals_;
};

}  // namespace cairn
