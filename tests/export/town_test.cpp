#include <gtest/gtest.h>

#include "cairn/map/local_map.h"
#include "cairn/map/thinning.h"
#include "cairn/sim/simulation.h"
#include "export/made_maps.h"

namespace cairn {
namespace {

constexpr double kTolerance = 0.1;

// Fitted at the true poses, so that only the map and its mesh are on trial.
NeuralMap fitted_map(const sim::Simulation& town) {
  NeuralMap map;
  map.voxel_size = 0.5F;
  LocalMap local(map.voxel_size, true);
  const auto keep = [&](const std::vector<AnchoredPoint>& points) {
    for (const auto& [anchor, classes, point] : points)
      map.keyframes[anchor].points.push_back(pack(point, map.voxel_size));
  };
  for (KeyframeId frame = 0; frame < town.size(); ++frame) {
    const Pose world_from_sensor = town.world_from_sensor(town.stamp(frame));
    map.keyframes.emplace_back().world_from_sensor = world_from_sensor;
    if (frame > 0) map.edges.push_back({frame - 1, frame});
    keep(local.integrate(thinned(town.scan(frame), map.voxel_size / 2).points, world_from_sensor));
  }
  keep(local.snapshot());
  return map;
}

TEST(TownMesh, LiesOnTheTrueSurfaceAndCoversWhatWasSeen) {
  const sim::Simulation town({.length_m = 25, .moving_objects = false, .motion_distortion = false});
  const MeshPiece mesh = whole_mesh(fitted_map(town), 0.25);
  const Pose middle = town.world_from_sensor(town.stamp(town.size() / 2));

  double area = 0;
  double true_area = 0;
  for (const Triangle& t : mesh.triangles) {
    const Eigen::Vector3d centre = (mesh.vertices[t[0]] + mesh.vertices[t[1]] + mesh.vertices[t[2]]) / 3;
    if ((centre - middle.translation()).norm() > 20) continue;
    area += mesh.area(t).norm();
    if (town.distance_to_surface(centre) < kTolerance) true_area += mesh.area(t).norm();
  }
  EXPECT_GT(true_area / area, 0.93);

  sim::Mesh floats{{}, mesh.triangles};
  for (const Eigen::Vector3d& vertex : mesh.vertices) floats.vertices.push_back(vertex.cast<float>());
  const sim::Surface surface(floats);
  Points seen = thinned(town.scan(town.size() / 2), kTolerance).points;
  std::erase_if(seen, [](const Eigen::Vector3f& point) { return point.norm() > 30; });
  const auto covered = std::ranges::count_if(seen, [&](const Eigen::Vector3f& point) {
    return surface.distance(middle * point.cast<double>()) < kTolerance;
  });
  EXPECT_GT(static_cast<double>(covered) / static_cast<double>(seen.size()), 0.93);
}

}  // namespace
}  // namespace cairn
