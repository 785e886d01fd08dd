#include "cairn/dense/depth_view.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cairn/core/random.h"

namespace cairn {
namespace {

// In cells.
constexpr int kNormalArm = 2;
constexpr int kOutlineArm = 3;
constexpr int kWidestShadow = 8;  // A projector or second camera leaves a gap beside a near object.

constexpr float kJump = 0.08F;  // Of the depth.
constexpr int kDirections = 27;

void keep_some(std::vector<Facet>& facets, std::size_t count) {
  Random random(facets.size());
  count = std::min(count, facets.size());
  for (std::size_t i = 0; i < count; ++i)
    std::swap(facets[i], facets[i + random.bits() % (facets.size() - i)]);
  facets.resize(count);
}

// Whether what is measured next, going by `stride` cells, lies far behind where the surface would lead.
bool ends_in_front(const Eigen::Vector3f* at, std::ptrdiff_t stride) {
  const float z = at->z();
  const float behind = at[-stride].z();
  if (std::abs(z - behind) > kJump * z) return false;
  for (int step = 1; step <= kWidestShadow; ++step) {
    const float next = at[step * stride].z();
    if (next > 0) return next - z > kJump * z + 2 * static_cast<float>(step) * std::max(z - behind, 0.0F);
  }
  return false;
}

// Away from the cells around that are on the same surface. Nothing at a speck or a thin line.
std::optional<Eigen::Vector2f> outward(const Eigen::Vector3f* at, std::ptrdiff_t width) {
  Eigen::Vector2f sum = Eigen::Vector2f::Zero();
  for (int y = -kOutlineArm; y <= kOutlineArm; ++y) {
    for (int x = -kOutlineArm; x <= kOutlineArm; ++x) {
      if (x * x + y * y <= kOutlineArm * kOutlineArm + 1 &&
          std::abs(at[y * width + x].z() - at->z()) < kJump * at->z())
        sum -= Eigen::Vector2i(x, y).cast<float>();
    }
  }
  if (sum.norm() < 0.6F * kOutlineArm * kOutlineArm * kOutlineArm) return {};
  return sum;
}

}  // namespace

std::optional<Eigen::Vector3f> normal_at(const PointImage& points, int cell) {
  const int x = cell % points.width;
  const int y = cell / points.width;
  if (std::min({x, y, points.width - 1 - x, points.height - 1 - y}) < kNormalArm) return {};
  const Eigen::Vector3f& centre = points.pixels[cell];
  std::array<Eigen::Vector3f, 2> across;
  for (int axis = 0; axis < 2; ++axis) {
    const int arm = kNormalArm * (axis == 0 ? 1 : points.width);
    const Eigen::Vector3f& before = points.pixels[cell - arm];
    const Eigen::Vector3f& after = points.pixels[cell + arm];
    if (!(std::abs(before.z() + after.z() - 2 * centre.z()) < kJump / 3 * centre.z())) return {};
    across[axis] = after - before;
  }
  return across[1].cross(across[0]).normalized();
}

std::vector<Facet> sample_surfaces(const PointImage& points, std::size_t count) {
  std::array<std::vector<Facet>, kDirections> facing;
  std::size_t total = 0;
  for (int y = 0; y < points.height; ++y) {
    for (int x = y % 2 * 2; x < points.width; x += 4) {
      const std::optional<Eigen::Vector3f> normal = normal_at(points, y * points.width + x);
      if (!normal) continue;
      const Eigen::Array3i bin = (normal->array() * 1.2F + 1.5F).cast<int>();
      facing[bin.x() + 3 * bin.y() + 9 * bin.z()].push_back({points.row(y)[x], *normal});
      ++total;
    }
  }

  // Each direction's share goes with the root of its area: a fully even share would favour noise.
  struct Turn {
    float when;
    const Facet* facet;
  };
  std::vector<Turn> turns;
  turns.reserve(total);
  for (std::vector<Facet>& facets : facing) {
    const float share = std::sqrt(static_cast<float>(facets.size()));
    keep_some(facets, count);
    for (std::size_t i = 0; i < facets.size(); ++i)
      turns.push_back({static_cast<float>(i + 1) / share, &facets[i]});
  }
  std::ranges::stable_sort(turns, {}, &Turn::when);
  std::vector<Facet> chosen(std::min(count, turns.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = *turns[i].facet;
  return chosen;
}

std::vector<Facet> sample_outlines(const PointImage& points, std::size_t count) {
  std::vector<Facet> found;
  const std::ptrdiff_t width = points.width;
  for (int y = kWidestShadow; y < points.height - kWidestShadow; ++y) {
    for (int x = kWidestShadow; x < points.width - kWidestShadow; ++x) {
      const Eigen::Vector3f* at = points.row(y) + x;
      if (at->z() == 0 || !(ends_in_front(at, 1) || ends_in_front(at, -1) || ends_in_front(at, width) ||
                            ends_in_front(at, -width))) {
        continue;
      }
      if (const std::optional<Eigen::Vector2f> out = outward(at, width))
        found.push_back(
            {*at, Eigen::Vector3f(out->x(), out->y(), -out->dot(at->hnormalized())).normalized()});
    }
  }
  keep_some(found, count);
  return found;
}

}  // namespace cairn
