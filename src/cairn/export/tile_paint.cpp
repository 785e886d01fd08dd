#include "cairn/export/tile_paint.h"

#include "cairn/map/classes.h"

namespace cairn {

TilePainter::TilePainter(const TileMesh& mesh, const PatchShape& shape)
    : cell_(shape.cell),
      reach_(std::max(shape.along, shape.across) + shape.cell / 2),
      normals_(mesh.vertices.size(), Eigen::Vector3f::Zero()) {
  for (const TileVertex& vertex : mesh.vertices)
    positions_.emplace_back(vertex.corner.cast<float>())[vertex.axis] += vertex.fraction;
  for (const Triangle& t : mesh.triangles) {
    const Eigen::Vector3f area =
        (positions_[t[1]] - positions_[t[0]]).cross(positions_[t[2]] - positions_[t[0]]);
    for (const std::uint32_t vertex : t) normals_[vertex] += area;
  }
  for (Eigen::Vector3f& normal : normals_) normal.normalize();
}

std::vector<Rgb> TilePainter::colours(PaintSources<ColourFeature> sources,
                                      const ColourDecoder& decoder) const {
  const SurfelIndex index(std::move(sources.surfels), cell_, reach_);
  std::vector<Rgb> result(positions_.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    float total = 0;
    index.blend(
        positions_[i], normals_[i], [&](std::uint32_t surfel, const Eigen::Vector3f& local, float weight) {
          sum += weight * ColourDecoder::decode(decoder.basis(local.head<2>()), sources.features[surfel]);
          total += weight;
        });
    result[i] = total > 0 ? to_rgb(sum / total) : Rgb{128, 128, 128};
  }
  return result;
}

std::vector<ClassId> TilePainter::classes(PaintSources<ClassFeature> sources) const {
  const SurfelIndex index(std::move(sources.surfels), cell_, reach_);
  std::vector<ClassId> result(positions_.size());
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = decode_class(index, sources.features, positions_[i], normals_[i], reach_);
  return result;
}

}  // namespace cairn
