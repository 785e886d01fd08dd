#include "cairn/export/cube_cases.h"

#include <algorithm>
#include <bit>

namespace cairn {
namespace {

struct Segment {
  CubeEdge from;
  CubeEdge to;
};

CubeEdge edge_between(unsigned a, unsigned b) {
  return {static_cast<std::uint8_t>(a & b), static_cast<std::uint8_t>(std::countr_zero(a ^ b))};
}

// Where the surface crosses the cube's faces. Each run of inside corners around a face is cut off by a
// segment of its own. That depends on the face alone, so the two cubes that share it agree.
std::vector<Segment> outline(unsigned inside) {
  std::vector<Segment> segments;
  for (unsigned face = 0; face < 6; ++face) {
    const unsigned axis = face / 2;
    const unsigned base = face % 2 << axis;
    unsigned u = 1U << (axis + 1) % 3;
    unsigned v = 1U << (axis + 2) % 3;
    if (base == 0) std::swap(u, v);
    const std::array anticlockwise{base, base | u, base | u | v, base | v};
    const auto corner = [&](int i) { return anticlockwise[i % 4]; };
    const auto is_inside = [&](int i) { return (inside >> corner(i) & 1U) != 0; };
    for (int before = 0; before < 4; ++before) {
      if (is_inside(before) || !is_inside(before + 1)) continue;
      int after = before + 2;
      while (is_inside(after)) ++after;
      segments.push_back(
          {edge_between(corner(before), corner(before + 1)), edge_between(corner(after - 1), corner(after))});
    }
  }
  return segments;
}

std::vector<CubeEdge> take_loop(std::vector<Segment>& segments) {
  std::vector<CubeEdge> loop;
  for (auto next = segments.begin(); next != segments.end();) {
    loop.push_back(next->to);
    segments.erase(next);
    next = std::ranges::find(segments, loop.back(), &Segment::from);
  }
  return loop;
}

bool share_face(const CubeEdge& a, const CubeEdge& b) {
  return ((a.corner ^ b.corner) | 1 << a.axis | 1 << b.axis) != 0b111;
}

std::vector<CubeTriangle> triangulate(unsigned inside) {
  std::vector<CubeTriangle> triangles;
  for (std::vector<Segment> segments = outline(inside); !segments.empty();) {
    std::vector<CubeEdge> loop = take_loop(segments);
    // A diagonal that lies in a face could be chosen by the next cube too. Some fan always avoids them.
    while (std::any_of(loop.begin() + 2, loop.end() - 1, [&](CubeEdge e) { return share_face(loop[0], e); }))
      std::rotate(loop.begin(), loop.begin() + 1, loop.end());
    for (std::size_t i = 2; i < loop.size(); ++i) triangles.push_back({loop[0], loop[i - 1], loop[i]});
  }
  return triangles;
}

}  // namespace

const std::vector<CubeTriangle>& cube_triangles(std::uint8_t inside) {
  static const auto table = [] {
    std::array<std::vector<CubeTriangle>, 256> cases;
    for (unsigned i = 0; i < cases.size(); ++i) cases[i] = triangulate(i);
    return cases;
  }();
  return table[inside];
}

}  // namespace cairn
