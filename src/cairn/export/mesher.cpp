#include "cairn/export/mesher.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <limits>

#include "cairn/core/error.h"

namespace cairn {
namespace {

constexpr double kMostCellsPerVoxel = 32;
constexpr double kMostVoxelsPerCell = 32;
constexpr double kMostSamples = 2e10;  // Of the decoder.
constexpr double kFarthestCell = 1e9;  // Cells are numbered with 32-bit integers.

struct PaintedTile {
  TileMesh mesh;
  std::vector<Rgb> colours{};
  std::vector<ClassId> classes{};
};

bool paints(const ColourFeature& /*feature*/) { return true; }
bool paints(const ClassFeature& feature) { return feature.known(); }

// Numbers the vertices of tiles that arrive in order of x, and remembers those on their borders.
class Stitcher {
 public:
  explicit Stitcher(double resolution) : resolution_(resolution) {}

  MeshPiece operator()(PaintedTile painted) {
    TileMesh& tile = painted.mesh;
    if (tile.origin.x() != slab_) {
      slab_ = tile.origin.x();
      std::erase_if(borders_, [&](const auto& border) { return border.first[0] < slab_; });
    }
    const std::uint32_t first = count_;
    std::vector<std::uint32_t> places(tile.vertices.size());
    std::ranges::transform(tile.vertices, places.begin(),
                           [&](const TileVertex& vertex) { return number(tile.origin, vertex); });

    MeshPiece piece{std::vector<Eigen::Vector3d>(places.size()),
                    count_ - first,
                    std::vector<std::uint32_t>(places.size()),
                    std::move(tile.triangles),
                    painted.colours,
                    painted.classes};
    std::uint32_t next_repeated = count_ - first;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const std::uint32_t place = places[i] >= first ? places[i] - first : next_repeated++;
      piece.numbers[place] = std::exchange(places[i], place);
      Eigen::Vector3d cells = (tile.origin + tile.vertices[i].corner).cast<double>();
      cells[tile.vertices[i].axis] += tile.vertices[i].fraction;
      piece.vertices[place] = cells * resolution_;
      if (!piece.colours.empty()) piece.colours[place] = painted.colours[i];
      if (!piece.classes.empty()) piece.classes[place] = painted.classes[i];
    }
    for (Triangle& triangle : piece.triangles) {
      for (std::uint32_t& vertex : triangle) vertex = places[vertex];
    }
    return piece;
  }

 private:
  std::uint32_t number(const Cell& origin, const TileVertex& vertex) {
    if (count_ == std::numeric_limits<std::int32_t>::max())
      throw InputError("the mesh has over {} vertices; choose a coarser --resolution", count_);
    if ((vertex.corner > 0 && vertex.corner < kTileCells).all()) return count_++;
    const Cell at = origin + vertex.corner;
    const auto [border, added] =
        borders_.try_emplace({at.x(), at.y(), at.z(), vertex.axis, vertex.sheet}, count_);
    if (added) ++count_;
    return border->second;
  }

  double resolution_;
  std::uint32_t count_ = 0;
  int slab_ = 0;
  std::map<std::array<int, 5>, std::uint32_t> borders_;
};

}  // namespace

Mesher::Mesher(const NeuralMap& map, std::span<const KeyframeId> keyframes, double resolution,
               const Scrutiny& scrutiny)
    : map_(map), resolution_(resolution), shape_(resolution / map.voxel_size) {
  check_work(keyframes);
  for (const KeyframeId keyframe : keyframes) {
    const std::vector<PackedPoint>& points = map.keyframes[keyframe].points;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      if (scrutiny.accepts(unpack(points[i], map.voxel_size))) add_to_tiles({keyframe, i});
    }
  }
}

void Mesher::check_work(std::span<const KeyframeId> keyframes) const {
  double points = 0;
  for (const KeyframeId keyframe : keyframes)
    points += static_cast<double>(map_.keyframes[keyframe].points.size());
  const double voxel = map_.voxel_size;
  double finest_mm = std::ceil(1000 * voxel / kMostCellsPerVoxel);
  while (finest_mm < 1000 * voxel && points * PatchShape(finest_mm / 1000 / voxel).corners() > kMostSamples)
    finest_mm += std::ceil(finest_mm / 100);
  const double coarsest = std::floor(1000 * voxel * kMostVoxelsPerCell) / 1000;
  if (resolution_ >= finest_mm / 1000 && resolution_ <= coarsest) return;
  throw InputError(
      "{:.0f} neural points in voxels of {:g} m cannot be meshed at {:g} m; choose a --resolution "
      "from {:g} to {:g}",
      points, voxel, resolution_, finest_mm / 1000, coarsest);
}

Eigen::Vector3d Mesher::position_in_cells(PointRef ref) const {
  const Keyframe& keyframe = map_.keyframes[ref.keyframe];
  const Eigen::Vector3f in_sensor = unpack_position(keyframe.points[ref.index], map_.voxel_size);
  return keyframe.world_from_sensor * in_sensor.cast<double>() / resolution_;
}

void Mesher::add_to_tiles(PointRef ref) {
  const Eigen::Array3d position = position_in_cells(ref);
  if (!(position.abs() < kFarthestCell).all()) {
    throw InputError("keyframe {} lies over {:g} cells from the origin; choose a coarser --resolution",
                     ref.keyframe, kFarthestCell);
  }
  const double reach = std::max(shape_.along, shape_.across) / shape_.cell + 0.01;
  const Cell first = (((position - reach).ceil() - 1) / kTileCells).floor().cast<int>();
  const Cell last = ((position + reach) / kTileCells).floor().cast<int>();
  for (int x = first.x(); x <= last.x(); ++x) {
    for (int y = first.y(); y <= last.y(); ++y) {
      for (int z = first.z(); z <= last.z(); ++z) tiles_[{x, y, z}].push_back(ref);
    }
  }
}

TileMesh Mesher::mesh_tile(const Tiles::value_type& tile, TileMesher& mesher) const {
  mesher.start(Cell(tile.first.data()) * kTileCells);
  for (const PointRef ref : tile.second) {
    const Keyframe& keyframe = map_.keyframes[ref.keyframe];
    mesher.add(SurfacePatch(unpack(keyframe.points[ref.index], map_.voxel_size), keyframe.world_from_sensor,
                            position_in_cells(ref), map_.decoder, shape_));
  }
  return mesher.finish();
}

template <typename Paint>
PaintSources<Paint> Mesher::sources_of(const Tiles::value_type& tile,
                                       std::vector<Paint> Keyframe::*features) const {
  const Eigen::Vector3d origin = Cell(tile.first.data()).cast<double>() * kTileCells;
  PaintSources<Paint> sources;
  for (const PointRef ref : tile.second) {
    const Keyframe& keyframe = map_.keyframes[ref.keyframe];
    if ((keyframe.*features).empty() || !paints((keyframe.*features)[ref.index])) continue;
    const Eigen::Quaternionf orientation = unpack(keyframe.points[ref.index], map_.voxel_size).orientation;
    sources.surfels.push_back(
        {(position_in_cells(ref) - origin).cast<float>(),
         keyframe.world_from_sensor.linear().cast<float>() * orientation.toRotationMatrix()});
    sources.features.push_back((keyframe.*features)[ref.index]);
  }
  return sources;
}

Eigen::AlignedBox3d Mesher::bounds() const {
  Eigen::AlignedBox3d box;
  for (const auto& [tile, points] : tiles_) {
    const Eigen::Array3d low = Cell(tile.data()).cast<double>();
    box.extend(low.matrix() * kTileCells * resolution_).extend((low + 1).matrix() * kTileCells * resolution_);
  }
  return box;
}

void Mesher::run(const std::function<void(const MeshPiece&)>& take, bool painted) const {
  struct Tile {  // TBB passes neither an iterator nor a bare pointer to const.
    const Tiles::value_type* entry;
  };
  const PointFields wanted = painted ? fields() : PointFields{};
  tbb::enumerable_thread_specific<TileMesher> meshers(shape_);
  Stitcher stitch(resolution_);
  auto next = tiles_.begin();
  const auto choose = [&](tbb::flow_control& flow) -> Tile {
    if (next != tiles_.end()) return {&*next++};
    flow.stop();
    return {};
  };
  const auto mesh = [&](Tile tile) {
    PaintedTile result{mesh_tile(*tile.entry, meshers.local())};
    if (!wanted.coloured && !wanted.labelled) return result;
    const TilePainter painter(result.mesh, shape_);
    if (wanted.coloured)
      result.colours = painter.colours(sources_of(*tile.entry, &Keyframe::colours), map_.colour_decoder);
    if (wanted.labelled) result.classes = painter.classes(sources_of(*tile.entry, &Keyframe::classes));
    return result;
  };
  const auto deliver = [&](PaintedTile tile) {
    if (!tile.mesh.triangles.empty()) take(stitch(std::move(tile)));
  };
  tbb::parallel_pipeline(8 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                         tbb::make_filter<void, Tile>(tbb::filter_mode::serial_in_order, choose) &
                             tbb::make_filter<Tile, PaintedTile>(tbb::filter_mode::parallel, mesh) &
                             tbb::make_filter<PaintedTile, void>(tbb::filter_mode::serial_in_order, deliver));
}

}  // namespace cairn
