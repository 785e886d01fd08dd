#include "cairn/export/occupancy.h"

#include <yaml-cpp/yaml.h>

#include "cairn/core/error.h"
#include "cairn/export/ground.h"

namespace cairn {
namespace {

constexpr double kMostPixels = 4e8;
constexpr double kMostPixelsPerVoxel = 32;
constexpr double kLeastGroundCell = 0.25;  // metres

// One stray triangle hardly shows in a mesh, but in a grid it blocks a passage.
constexpr Scrutiny kStrict{.stability_per_roughness = 300, .enough_stability = 10};

OccupancyGrid unknown_grid(const Eigen::AlignedBox3d& bounds, double resolution, double voxel_size) {
  const Eigen::Array2d sides = bounds.sizes().head<2>();
  const double finest = std::max(std::sqrt(sides.prod() / kMostPixels), voxel_size / kMostPixelsPerVoxel);
  if (resolution < finest) {
    throw InputError(
        "a grid of {:.0f} by {:.0f} m in pixels of {:g} m is too large; choose a --resolution of at "
        "least {:g}",
        sides.x(), sides.y(), resolution, std::ceil(finest * 1000) / 1000);
  }
  if (resolution > sides.maxCoeff()) {
    throw InputError("a pixel of {:g} m is wider than the map; give --resolution in metres", resolution);
  }
  OccupancyGrid grid{
      resolution, ((bounds.min().head<2>() / resolution).array().floor() - 1) * resolution, {}};
  const Eigen::Array2i size = grid.pixel_at(bounds.max().head<2>()) + 2;
  grid.pixels.setConstant(size.x(), size.y(), OccupancyGrid::kUnknown);
  return grid;
}

// Occupied outranks free, so the order of marks does not matter.
void mark(OccupancyGrid& grid, const Eigen::Vector3d& position, std::uint8_t value) {
  const Eigen::Array2i at = grid.pixel_at(position.head<2>());
  std::uint8_t& pixel = grid.pixels(at.x(), at.y());
  if (pixel != OccupancyGrid::kOccupied) pixel = value;
}

// Samples half a pixel apart miss none that the triangle covers.
void draw(OccupancyGrid& grid, const MeshPiece& piece, const Triangle& triangle, const Ground& ground,
          double robot_height) {
  const Eigen::Vector3d& corner = piece.vertices[triangle[0]];
  const Eigen::Vector3d u = piece.vertices[triangle[1]] - corner;
  const Eigen::Vector3d v = piece.vertices[triangle[2]] - corner;
  const std::optional<double> floor = ground.height_under(corner + (u + v) / 3);
  if (!floor || corner.z() + std::min({0.0, u.z(), v.z()}) > *floor + robot_height) return;
  const bool faces_up = piece.area(triangle).normalized().z() > 0.5;
  const int steps = 1 + static_cast<int>(2 * std::max(u.norm(), v.norm()) / grid.resolution);
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) {
      const Eigen::Vector3d sample = corner + (i * u + j * v) / steps;
      const double height = sample.z() - *floor;
      if (height > ground.step() && height <= robot_height) mark(grid, sample, OccupancyGrid::kOccupied);
      if (faces_up && std::abs(height) <= ground.step()) mark(grid, sample, OccupancyGrid::kFree);
    }
  }
}

void sweep(OccupancyGrid& grid, const Eigen::Vector3d& from, const Eigen::Vector3d& to, double radius) {
  const double spacing = grid.resolution / 2;
  const int along = 1 + static_cast<int>((to - from).norm() / std::max(spacing, radius / 4));
  const int across = static_cast<int>(radius / spacing);
  for (int i = 0; i <= along; ++i) {
    for (int x = -across; x <= across; ++x) {
      for (int y = -across; y <= across; ++y) {
        if (x * x + y * y > across * across) continue;
        mark(grid, from + (to - from) * i / along + spacing * Eigen::Vector3d(x, y, 0), OccupancyGrid::kFree);
      }
    }
  }
}

// Leaves one unknown pixel around the known ones.
void crop(OccupancyGrid& grid) {
  Eigen::AlignedBox2i known;
  for (int y = 0; y < grid.pixels.cols(); ++y) {
    for (int x = 0; x < grid.pixels.rows(); ++x) {
      if (grid.pixels(x, y) != OccupancyGrid::kUnknown) known.extend(Eigen::Vector2i(x, y));
    }
  }
  const Eigen::Vector2i size = known.sizes().array() + 1;
  decltype(grid.pixels) kept;
  kept.setConstant(size.x() + 2, size.y() + 2, OccupancyGrid::kUnknown);
  kept.block(1, 1, size.x(), size.y()) =
      grid.pixels.block(known.min().x(), known.min().y(), size.x(), size.y());
  grid.pixels = std::move(kept);
  grid.origin.array() += (known.min().cast<double>().array() - 1) * grid.resolution;
}

}  // namespace

OccupancyGrid occupancy_grid(const NeuralMap& map, std::span<const KeyframeId> keyframes, double resolution,
                             double robot_height) {
  const double voxel = map.voxel_size;
  const Mesher mesher(map, keyframes, voxel / 2, kStrict);
  const auto position = [&](KeyframeId id) -> Eigen::Vector3d {
    return map.keyframes[id].world_from_sensor.translation();
  };
  std::vector<Eigen::Vector3d> path;
  Eigen::AlignedBox3d bounds = mesher.bounds();
  for (const KeyframeId id : keyframes) {
    path.push_back(position(id));
    bounds.extend((position(id).array() - voxel).matrix()).extend((position(id).array() + voxel).matrix());
  }
  OccupancyGrid grid = unknown_grid(bounds, resolution, voxel);

  const Ground ground(mesher, path, std::max(voxel, kLeastGroundCell));
  if (!ground.found()) {
    throw InputError(
        "too little level ground was seen below the sensor; run on more frames, or if it began tilted or "
        "upside down, "
        "give the direction that is up in the map with --up X Y Z");
  }
  if (robot_height <= ground.step()) {
    throw InputError(
        "this map cannot tell what is under {:g} m from the ground; choose a greater --robot-height",
        ground.step());
  }
  mesher.run([&](const MeshPiece& piece) {
    for (const Triangle& triangle : piece.triangles) draw(grid, piece, triangle, ground, robot_height);
  });
  for (const Eigen::Vector3d& stop : path) sweep(grid, stop, stop, voxel);
  for (const PoseEdge& edge : map.edges) {
    if (edge.kind == EdgeKind::kOdometry && std::ranges::binary_search(keyframes, edge.a))
      sweep(grid, position(edge.a), position(edge.b), voxel);
  }
  crop(grid);
  return grid;
}

std::string format_pgm(const OccupancyGrid& grid) {
  std::string bytes = fmt::format("P5\n{} {}\n255\n", grid.pixels.rows(), grid.pixels.cols());
  bytes.reserve(bytes.size() + grid.pixels.size());
  // An image begins with its top row.
  for (Eigen::Index y = grid.pixels.cols() - 1; y >= 0; --y)
    bytes.append(reinterpret_cast<const char*>(grid.pixels.col(y).data()), grid.pixels.rows());
  return bytes;
}

// The server takes (255 - grey) / 255 as the occupancy, and 205 gives 0.19608: just above free.
std::string format_map_yaml(const OccupancyGrid& grid, const std::string& image) {
  YAML::Emitter quoted;
  quoted << YAML::DoubleQuoted << image;
  return fmt::format(
      "image: {}\nmode: trinary\nresolution: {}\norigin: [{:.6f}, {:.6f}, 0.0]\nnegate: 0\n"
      "occupied_thresh: 0.65\nfree_thresh: 0.196\n",
      quoted.c_str(), grid.resolution, grid.origin.x(), grid.origin.y());
}

}  // namespace cairn
