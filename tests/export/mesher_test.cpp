#include <gmock/gmock.h>
#include <tbb/global_control.h>

#include <set>

#include "cairn/core/random.h"
#include "export/made_maps.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::HasSubstr;

// Closed, wound one way and without doubled faces: each edge is run once in each direction.
bool watertight(const std::vector<Triangle>& triangles) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const Triangle& t : triangles) {
    for (int i = 0; i < 3; ++i) {
      if (!edges.emplace(t[i], t[(i + 1) % 3]).second) return false;
    }
  }
  return !edges.empty() && std::ranges::all_of(edges, [&](auto e) {
    return edges.contains({e.second, e.first});
  });
}

// The area, seen from `side`, of the triangles that face it.
double area_facing(const MeshPiece& mesh, const Eigen::Vector3d& side) {
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) area += std::max(mesh.area(triangle).dot(side), 0.0);
  return area;
}

TEST(CubeCases, RandomSignsGiveAClosedSurfaceInEveryCase) {
  constexpr int kSide = 24;
  const auto number = [](const Cell& c) { return c.x() + kSide * (c.y() + kSide * c.z()); };
  const auto corner = [](int i) { return Cell(i & 1, i >> 1 & 1, i >> 2); };
  const auto inside = [&](const Cell& c) {
    return (c > 0 && c < kSide - 1).all() && Random(1, number(c)).uniform() < 0.5F;
  };
  std::set<int> cases;
  std::vector<Triangle> triangles;
  for (int n = 0; n < kSide * kSide * kSide; ++n) {
    const Cell cube(n % kSide, n / kSide % kSide, n / kSide / kSide);
    std::uint8_t signs = 0;
    for (int i = 0; i < 8; ++i) signs |= static_cast<int>(inside(cube + corner(i))) << i;
    cases.insert(signs);
    for (const CubeTriangle& edges : cube_triangles(signs)) {
      std::ranges::transform(edges, triangles.emplace_back().begin(), [&](CubeEdge edge) {
        return 3 * number(cube + corner(edge.corner)) + edge.axis;
      });
    }
  }
  EXPECT_EQ(cases.size(), 256);
  EXPECT_TRUE(watertight(triangles));
}

TEST(SurfacePatch, DecodesAsTheFieldDoes) {
  NeuralPoint point;
  point.orientation = Eigen::Quaternionf(3, 1, -2, 1).normalized();
  point.feature << 1, -2, 0.5, 0, 1.5, -1, 2, 0.25;
  point.roughness = 0.01F;
  const Pose turn(Eigen::AngleAxisd(1, Eigen::Vector3d::UnitY()));
  NeuralField field(1);
  field.insert(PointMove(turn)(point));

  int corners = 0;
  SurfacePatch(point, turn, Eigen::Vector3d::Zero(), shipped_decoder(), PatchShape(0.3))
      .for_each_corner(Cell::Constant(-3), Cell::Constant(3),
                       [&](const Cell& corner, const Evidence& evidence) {
                         const Eigen::Vector3f query = 0.3F * corner.cast<float>();
                         FieldValue value;
                         field.evaluate({&query, 1}, {&value, 1});
                         EXPECT_NEAR(evidence.distance / evidence.weight, value.distance, 1e-4);
                         ++corners;
                       });
  EXPECT_GT(corners, 100);
}

TEST(Mesher, ASphereAcrossTilesIsClosedAndFacesOutAtAnyResolution) {
  const Eigen::Vector3d centre(0.3, -0.2, 0.1);
  MadeMap map(shifted(centre.x(), centre.y(), centre.z()));
  map.add_sphere(3);
  for (const double resolution : {0.04, 0.125, 0.3, 0.7}) {
    const MeshPiece mesh = whole_mesh(map, resolution);
    EXPECT_TRUE(watertight(mesh.triangles)) << resolution;
    EXPECT_EQ(mesh.vertices.size(), mesh.triangles.size() / 2 + 2) << "Euler's formula, at " << resolution;
    double volume = 0;
    for (const Triangle& t : mesh.triangles) volume += mesh.area(t).dot(mesh.vertices[t[0]] - centre) / 3;
    EXPECT_NEAR(volume, 113.1, 3) << resolution;
    for (const Eigen::Vector3d& vertex : mesh.vertices)
      ASSERT_NEAR((vertex - centre).norm(), 3, 0.04) << resolution;
  }
}

TEST(Mesher, APlaneFarFromTheOriginIsExactAndEndsNearItsLastPoints) {
  const Eigen::Vector3d corner(500'000, 5'400'000, 100.03);
  MadeMap map(shifted(corner.x(), corner.y(), corner.z()));
  map.add_sheet({0, 0, 0}, {10, 0, 0}, {0, 10, 0});
  const MeshPiece mesh = whole_mesh(map, 0.1);
  EXPECT_NEAR(area_facing(mesh, Eigen::Vector3d::UnitZ()), 10.2 * 10.2, 0.1);
  for (const Eigen::Vector3d& vertex : mesh.vertices) ASSERT_NEAR(vertex.z(), corner.z(), 1e-6);
}

TEST(Mesher, APlaneOnATileBorderIsMeshedOnce) {
  MadeMap map;
  map.add_sheet({0, 0, 0}, {10, 0, 0}, {0, 10, 0});
  EXPECT_NEAR(area_facing(whole_mesh(map, 0.1), Eigen::Vector3d::UnitZ()), 10.2 * 10.2, 0.1);
}

TEST(Mesher, TwoPassesGiveOneWallBetweenThem) {
  MadeMap map(shifted(1.02, 0, 0));
  map.add_sheet({0, 0, 0}, {0, 5, 0}, {0, 0, 5});
  map.add_keyframe(shifted(1.08, 0, 0), EdgeKind::kLoop);
  map.add_sheet({0, 0, 0}, {0, 5, 0}, {0, 0, 5});
  const MeshPiece mesh = whole_mesh(map, 0.1);
  EXPECT_NEAR(area_facing(mesh, Eigen::Vector3d::UnitX()), 5.2 * 5.2, 0.1);
  for (const Eigen::Vector3d& vertex : mesh.vertices) ASSERT_NEAR(vertex.x(), 1.05, 1e-4);
}

TEST(Mesher, AWallThinnerThanACellKeepsBothSides) {
  MadeMap map(shifted(0.02, 0, 0));
  map.add_sheet({0.0625, 0, 0}, {0, 5, 0}, {0, 0, 5});
  map.add_sheet({0, 0, 0}, {0, 0, 5}, {0, 5, 0});
  const MeshPiece mesh = whole_mesh(map, 0.1);
  EXPECT_NEAR(area_facing(mesh, Eigen::Vector3d::UnitX()), 5.2 * 5.2, 0.1);
  EXPECT_NEAR(area_facing(mesh, -Eigen::Vector3d::UnitX()), 5.2 * 5.2, 0.1);
  for (const Triangle& t : mesh.triangles)
    ASSERT_NEAR(mesh.vertices[t[0]].x(), mesh.area(t).x() > 0 ? 0.0825 : 0.02, 1e-3);
}

TEST(Mesher, ASideSeenOnlyInPartDoublesNoFaces) {
  MadeMap map(shifted(0.02, 0, 0));
  map.add_sheet({0.0625, 2, 2}, {0, 1, 0}, {0, 0, 1});
  map.add_sheet({0, 0, 0}, {0, 0, 5}, {0, 5, 0});
  const MeshPiece mesh = whole_mesh(map, 0.1);
  EXPECT_NEAR(area_facing(mesh, -Eigen::Vector3d::UnitX()), 5.2 * 5.2, 0.1);
  EXPECT_NEAR(area_facing(mesh, Eigen::Vector3d::UnitX()), 1.2 * 1.2, 0.1);
}

TEST(Mesher, BelievesARoughSurfaceOnlyAfterThreeScans) {
  const auto meshed = [](float roughness, float stability) {
    MadeMap map;
    map.roughness = roughness;
    map.stability = stability;
    map.add_sphere(1);
    return !whole_mesh(map, 0.1).triangles.empty();
  };
  EXPECT_TRUE(meshed(0.01F, 1));
  EXPECT_FALSE(meshed(0.2F, 2));
  EXPECT_TRUE(meshed(0.2F, 3));
}

TEST(Mesher, GivesTheSameMeshOnOneThread) {
  MadeMap map;
  map.add_sphere(4);
  const MeshPiece threaded = whole_mesh(map, 0.06);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  const MeshPiece serial = whole_mesh(map, 0.06);
  EXPECT_TRUE(serial.vertices == threaded.vertices);
  EXPECT_TRUE(serial.triangles == threaded.triangles);
}

TEST(Mesher, RefusesAbsurdWorkAndNamesTheRange) {
  MadeMap map;
  map.add_sphere(1);
  EXPECT_THAT(refusal([&] { whole_mesh(map, 1e-4); }), HasSubstr("from 0.008 to 8"));
  EXPECT_THAT(refusal([&] { whole_mesh(map, 100); }), HasSubstr("from 0.008 to 8"));
  map.keyframes[0].points.resize(1'000'000);
  EXPECT_THAT(refusal([&] { whole_mesh(map, 0.01); }), HasSubstr("from 0.016 to 8"));
  map.keyframes[0].world_from_sensor = shifted(1e12, 0, 0);
  EXPECT_THAT(refusal([&] { whole_mesh(map, 0.1); }), HasSubstr("from the origin"));
}

}  // namespace
}  // namespace cairn
