#pragma once

#include <functional>
#include <map>
#include <span>

#include "cairn/export/binary.h"
#include "cairn/export/tile_paint.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// The next part of a mesh.
struct MeshPiece {
  /// In the world frame. A vertex that earlier pieces also use is repeated here, after this piece's own.
  std::vector<Eigen::Vector3d> vertices;
  std::size_t own_vertices = 0;
  std::vector<std::uint32_t> numbers;  ///< Each vertex's number in the whole mesh.
  std::vector<Triangle> triangles;     ///< Into `vertices`, anticlockwise seen from free space.
  std::vector<Rgb> colours{};      ///< For each of `vertices`, if they were asked for and the map has any.
  std::vector<ClassId> classes{};  ///< The same.

  [[nodiscard]] std::span<const Eigen::Vector3d> own() const { return {vertices.data(), own_vertices}; }
  [[nodiscard]] Triangle numbered(const Triangle& t) const {
    return {numbers[t[0]], numbers[t[1]], numbers[t[2]]};
  }

  /// Along the triangle's normal, and as long as its area.
  [[nodiscard]] Eigen::Vector3d area(const Triangle& t) const {
    return (vertices[t[1]] - vertices[t[0]]).cross(vertices[t[2]] - vertices[t[0]]) / 2;
  }
};

/// Which neural points to believe. What moving objects leave behind is rough and was hit by few scans.
struct Scrutiny {
  float stability_per_roughness = 50;
  float enough_stability = 3;  ///< However rough the point is.

  [[nodiscard]] bool accepts(const NeuralPoint& point) const {
    return point.stability >= std::min(stability_per_roughness * point.roughness, enough_stability);
  }
};

/// Meshes a map tile by tile. The result is the same at any thread count.
class Mesher {
 public:
  /// `resolution` is a cell's side in metres. Throws InputError, which gives the cause and leaves naming the
  /// file to the caller, if the work would be absurd. Keeps a reference to `map`.
  Mesher(const NeuralMap& map, std::span<const KeyframeId> keyframes, double resolution,
         const Scrutiny& scrutiny = {});

  /// A box that the mesh lies in, with up to a tile to spare.
  [[nodiscard]] Eigen::AlignedBox3d bounds() const;

  /// Calls `take` with one piece at a time, from any thread. Only `painted` pieces have colours and classes.
  void run(const std::function<void(const MeshPiece&)>& take, bool painted = false) const;

  [[nodiscard]] PointFields fields() const {
    return {.coloured = map_.coloured(), .labelled = map_.labelled()};
  }

 private:
  struct PointRef {
    KeyframeId keyframe;
    std::uint32_t index;
  };
  using Tiles = std::map<std::array<int, 3>, std::vector<PointRef>>;

  void check_work(std::span<const KeyframeId> keyframes) const;
  void add_to_tiles(PointRef ref);
  [[nodiscard]] Eigen::Vector3d position_in_cells(PointRef ref) const;
  [[nodiscard]] TileMesh mesh_tile(const Tiles::value_type& tile, TileMesher& mesher) const;
  template <typename Paint>
  [[nodiscard]] PaintSources<Paint> sources_of(const Tiles::value_type& tile,
                                               std::vector<Paint> Keyframe::*features) const;

  const NeuralMap& map_;
  double resolution_;
  PatchShape shape_;
  Tiles tiles_;  ///< The points that reach each tile, with x changing slowest.
};

}  // namespace cairn
