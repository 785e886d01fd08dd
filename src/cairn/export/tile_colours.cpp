#include "cairn/export/tile_colours.h"

#include <limits>

namespace cairn {
namespace {

constexpr int kBlended = 3;

// Voxels squared, added to a point's squared distance.
constexpr float kColourSoftening = 0.05F;
constexpr float kFacingOtherWay = 4;

struct Near {
  float squared = std::numeric_limits<float>::infinity();
  const ColourSource* source = nullptr;
};

class SourceIndex {
 public:
  SourceIndex(const std::vector<ColourSource>& sources, const PatchShape& shape)
      : cell_(shape.cell), per_bin_(shape.cell / (2 * std::max(shape.along, shape.across) + shape.cell)) {
    for (const ColourSource& source : sources)
      bins_[cell_key(cell_at(source.position * per_bin_))].push_back(&source);
  }

  // A bin is twice as wide as a vertex can be far from its points, so eight bins hold them all.
  [[nodiscard]] std::array<Near, kBlended> nearest(const Eigen::Vector3f& at,
                                                   const Eigen::Vector3f& normal) const {
    std::array<Near, kBlended> found;
    const Cell low = cell_at((at * per_bin_).array() - 0.5F);
    for (int corner = 0; corner < 8; ++corner) {
      const auto bin = bins_.find(cell_key(low + Cell(corner & 1, corner >> 1 & 1, corner >> 2)));
      if (bin == bins_.end()) continue;
      for (const ColourSource* source : bin->second) {
        Near near{(source->position - at).squaredNorm() * cell_ * cell_ + kColourSoftening, source};
        if (near.squared >= found.back().squared) continue;
        if (source->axes.col(2).dot(normal) < -0.3F) near.squared += kFacingOtherWay;
        for (Near& kept : found) {
          if (near.squared < kept.squared) std::swap(near, kept);
        }
      }
    }
    return found;
  }

 private:
  float cell_;
  float per_bin_;
  CellMap<std::vector<const ColourSource*>> bins_;
};

}  // namespace

std::vector<Rgb> colour_tile(const TileMesh& mesh, const std::vector<ColourSource>& sources,
                             const ColourDecoder& decoder, const PatchShape& shape) {
  std::vector<Eigen::Vector3f> positions;
  for (const TileVertex& vertex : mesh.vertices)
    positions.emplace_back(vertex.corner.cast<float>())[vertex.axis] += vertex.fraction;
  std::vector<Eigen::Vector3f> normals(positions.size(), Eigen::Vector3f::Zero());
  for (const Triangle& t : mesh.triangles) {
    const Eigen::Vector3f area = (positions[t[1]] - positions[t[0]]).cross(positions[t[2]] - positions[t[0]]);
    for (const std::uint32_t vertex : t) normals[vertex] += area;
  }

  const SourceIndex index(sources, shape);
  std::vector<Rgb> colours(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    float total = 0;
    for (const auto& [squared, source] : index.nearest(positions[i], normals[i].normalized())) {
      const float weight = 1 / (squared * squared);
      if (source == nullptr || weight < 0.02F * total) break;
      const Eigen::Vector2f local =
          source->axes.leftCols<2>().transpose() * (positions[i] - source->position) * shape.cell;
      sum += weight * ColourDecoder::decode(decoder.basis(local), source->feature);
      total += weight;
    }
    colours[i] = total > 0 ? to_rgb(sum / total) : Rgb{128, 128, 128};
  }
  return colours;
}

}  // namespace cairn
