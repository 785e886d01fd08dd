#include "cairn/sim/painted_mesh.h"

#include <cmath>

#include "cairn/core/random.h"

namespace cairn::sim {
namespace {

struct Palette {
  std::array<float, 3> rgb;
  float spread;  ///< How far a channel of one object may stray, as a share.
};

/// By Material.
constexpr std::array<Palette, 5> kPalettes{{{{0.40F, 0.35F, 0.30F}, 0.22F},
                                            {{0.17F, 0.17F, 0.18F}, 0.03F},
                                            {{0.24F, 0.22F, 0.24F}, 0.7F},
                                            {{0.27F, 0.16F, 0.08F}, 0.15F},
                                            {{0.10F, 0.21F, 0.06F}, 0.25F}}};

Eigen::Vector3f draw_colour(Material material, Random& random) {
  const auto& [rgb, spread] = kPalettes[static_cast<std::size_t>(material)];
  Eigen::Vector3f colour(rgb.data());
  for (float& channel : colour) channel *= 1 + random.uniform(-spread, spread);
  return colour;
}

std::uint64_t seed_at(const Eigen::Vector3f& place, std::uint64_t seed) {
  for (const float metres : place) seed = Random(seed, std::llround(100 * metres)).bits();
  return seed;
}

Face paint_face(const Eigen::Vector3f& normal, const Eigen::Vector3f& colour, std::uint64_t object_seed) {
  const Eigen::Vector3f towards_sun(0.5F, 0.3F, 0.81F);
  const float light = 0.85F + 0.4F * normal.dot(towards_sun);
  int axis = 0;
  normal.cwiseAbs().maxCoeff(&axis);
  const std::uint64_t bits = Random(object_seed, 2 * axis + (normal[axis] > 0 ? 1 : 2)).bits();
  return {normal, light * colour, static_cast<std::uint32_t>(bits),
          static_cast<std::uint16_t>((bits >> 32U) + std::lround(8 * light)),
          static_cast<std::uint8_t>(axis)};
}

}  // namespace

PaintedMesh::PaintedMesh(const Mesh& mesh, std::uint64_t seed) : surface(mesh) {
  for (const Eigen::Vector3f& vertex : mesh.vertices) bounds.extend(vertex);
  faces.reserve(mesh.triangles.size());
  const auto paint_up_to = [&](std::size_t end, Material material) {
    if (faces.size() == end) return;
    const std::uint64_t object_seed = seed_at(mesh.vertices[mesh.triangles[faces.size()][0]], seed);
    Random random(object_seed);
    const Eigen::Vector3f colour = draw_colour(material, random);
    while (faces.size() < end) {
      const auto [a, b, c] = mesh.triangles[faces.size()];
      const Eigen::Vector3f normal =
          (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a]);
      faces.push_back(paint_face(normal.normalized(), colour, object_seed));
    }
  };
  Material material = Material::kPlaster;
  for (const Mesh::Object& next : mesh.objects) {
    paint_up_to(next.first_triangle, material);
    material = next.material;
  }
  paint_up_to(mesh.triangles.size(), material);
}

}  // namespace cairn::sim
