#include "cairn/export/tile_mesh.h"

#include <algorithm>
#include <utility>

namespace cairn {
namespace {

constexpr int kSide = kTileCells + 1;

// Parts the two sides of thin things. It is oblique so that no floor or square wall lies along the divide.
const Eigen::Vector3f kDivide(0.79F, 0.33F, 0.52F);
constexpr float kOpposed = -0.3F;  // The cosine below which the two are separate surfaces.

Evidence mean(const Evidence& sum) {
  const float share = 1 / sum.weight;
  return {share * sum.normal, sum.weight, share * sum.aside, share * sum.distance};
}

// Kept off the corners, where it would give triangles of no area.
float crossing(const Evidence& low, const Evidence& high) {
  return std::clamp(low.distance / (low.distance - high.distance), 0.002F, 0.998F);
}

// Whether a change of sign along an edge is a surface that was measured.
bool supported(const Evidence& low, const Evidence& high, int axis, const PatchShape& shape) {
  // Between surfaces that disagree the blend changes sign too, but not in the way that their normals point.
  if (low.normal.dot(high.normal) <= 0) return false;
  const float t = crossing(low, high);
  const float slope = low.normal[axis] + t * (high.normal[axis] - low.normal[axis]);
  if ((high.distance > low.distance ? slope : -slope) < -0.2F) return false;
  // Amid points their offsets cancel; past the last one they add up.
  return (low.aside + t * (high.aside - low.aside)).norm() < 0.5F * shape.along;
}

}  // namespace

TileMesher::TileMesher(const PatchShape& shape)
    : shape_(shape), slots_(std::size_t{kSide} * kSide * kSide, kNone) {}

std::int32_t& TileMesher::slot(const Cell& at) { return slots_[at.x() + kSide * (at.y() + kSide * at.z())]; }

void TileMesher::start(const Cell& origin) {
  for (const Corner& corner : corners_) slot(corner.at) = kNone;
  corners_.clear();
  mesh_ = {origin, {}, {}};
}

void TileMesher::add(const SurfacePatch& patch) {
  const int side = patch.normal().dot(kDivide) < 0 ? 1 : 0;
  const Cell origin = mesh_.origin;
  patch.for_each_corner(origin, origin + kTileCells, [&](const Cell& corner, const Evidence& evidence) {
    std::int32_t& index = slot(corner - origin);
    if (index == kNone) {
      index = static_cast<std::int32_t>(corners_.size());
      corners_.push_back({corner - origin});
    }
    corners_[index].sides[side] += evidence;
  });
}

void TileMesher::settle(Corner& corner) {
  auto& [front, back] = corner.sides;
  corner.two_sided = front.normal.dot(back.normal) < kOpposed * front.weight * back.weight;
  if (!corner.two_sided) back = front += back;
  front = mean(front);
  back = mean(back);
}

TileMesh TileMesher::finish() {
  for (Corner& corner : corners_) settle(corner);
  for (const Corner& corner : corners_) {
    if ((corner.at == kTileCells).any()) continue;
    Cube cube{};
    bool two_sided = false;
    int known = 0;
    for (; known < 8; ++known) {
      const std::int32_t index = slot(corner.at + Cell(known & 1, known >> 1 & 1, known >> 2));
      if (index == kNone) break;
      cube[known] = &corners_[index];
      two_sided |= cube[known]->two_sided;
    }
    if (known < 8) continue;
    march(cube, 0);
    if (two_sided) march(cube, 1);
  }
  return std::move(mesh_);
}

void TileMesher::march(const Cube& cube, int sheet) {
  std::uint8_t inside = 0;
  for (int i = 0; i < 8; ++i) inside |= static_cast<int>(cube[i]->sides[sheet].distance < 0) << i;
  for (const CubeTriangle& edges : cube_triangles(inside)) add_triangle(cube, edges, sheet);
}

void TileMesher::add_triangle(const Cube& cube, const CubeTriangle& edges, int sheet) {
  // Where neither end of an edge is two-sided, the sheets share its vertex.
  const auto own_sheet = [&](const CubeEdge& edge) -> std::uint8_t {
    return cube[edge.corner]->two_sided || cube[edge.upper_corner()]->two_sided ? sheet : 0;
  };
  if (sheet == 1 && std::ranges::none_of(edges, own_sheet)) return;
  for (const CubeEdge& edge : edges) {
    if (!supported(cube[edge.corner]->sides[sheet], cube[edge.upper_corner()]->sides[sheet], edge.axis,
                   shape_))
      return;
  }
  Triangle& triangle = mesh_.triangles.emplace_back();
  for (int i = 0; i < 3; ++i) {
    const CubeEdge& edge = edges[i];
    Corner& low = *cube[edge.corner];
    std::int32_t& vertex = low.vertices[own_sheet(edge)][edge.axis];
    if (vertex == kNone) {
      vertex = static_cast<std::int32_t>(mesh_.vertices.size());
      mesh_.vertices.push_back({low.at, edge.axis, own_sheet(edge),
                                crossing(low.sides[sheet], cube[edge.upper_corner()]->sides[sheet])});
    }
    triangle[i] = vertex;
  }
}

}  // namespace cairn
