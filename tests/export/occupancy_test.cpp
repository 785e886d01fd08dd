#include "cairn/export/occupancy.h"

#include <gmock/gmock.h>

#include "export/made_maps.h"
#include "refusal.h"

namespace cairn {
namespace {

// A hall that climbs one in ten along x, under a ceiling, with a wall at y = 3.05, a table, a beam overhead,
// and no floor seen between x = 8 and 10.
MadeMap sloping_hall() {
  MadeMap map;
  const auto at = [](float x, float y, float height) { return Eigen::Vector3f(x, y, 0.1F * x - 1 + height); };
  const auto run = [](float x) { return Eigen::Vector3f(x, 0, 0.1F * x); };
  map.add_sheet(at(-2, -3, 0), run(10), {0, 6, 0});
  map.add_sheet(at(10, -3, 0), run(10), {0, 6, 0});
  map.add_sheet(at(-2, -3, 2.5), {0, 6, 0}, run(22));
  map.add_sheet(at(-2, 3.05F, 0), run(22), {0, 0, 2.5});
  map.add_sheet(at(14, -2, 0.75), run(1), {0, 1, 0});
  map.add_sheet(at(4, -3, 1.9F), {0, 6, 0}, run(0.5));
  map.add_keyframe(shifted(12, 0, 1.2), EdgeKind::kOdometry);
  return map;
}

int grey_at(const OccupancyGrid& grid, double x, double y) {
  const Eigen::Array2i at = grid.pixel_at({x, y});
  return grid.pixels(at.x(), at.y());
}

TEST(Occupancy, FollowsSlopingGroundUnderACeiling) {
  const MadeMap map = sloping_hall();
  const OccupancyGrid grid = occupancy_grid(map, map.main_piece(), 0.1, 1.5);
  for (double x = -1.95; x < 20; x += 0.1) {
    ASSERT_EQ(grey_at(grid, x, 3.05), OccupancyGrid::kOccupied) << "the wall, at " << x;
    ASSERT_EQ(grey_at(grid, x, 0.05), OccupancyGrid::kFree) << "the path, at " << x;
    if (std::abs(x - 9) < 1) continue;
    ASSERT_EQ(grey_at(grid, x, 2.75), OccupancyGrid::kFree) << "the floor, at " << x;
  }
  EXPECT_EQ(grey_at(grid, 14.5, -1.5), OccupancyGrid::kOccupied) << "the table";
  EXPECT_EQ(grey_at(grid, 9, 1.5), OccupancyGrid::kUnknown) << "the floor that was not seen";
  EXPECT_TRUE((grid.pixels.rightCols(1) == OccupancyGrid::kUnknown).all());
}

TEST(Occupancy, ABeamBlocksOnlyATallRobot) {
  const MadeMap map = sloping_hall();
  EXPECT_EQ(grey_at(occupancy_grid(map, map.main_piece(), 0.1, 1.7), 4.25, 1), OccupancyGrid::kFree);
  EXPECT_EQ(grey_at(occupancy_grid(map, map.main_piece(), 0.1, 2.1), 4.25, 1), OccupancyGrid::kOccupied);
}

TEST(Occupancy, AWalkersTrailIsNoObstacle) {
  MadeMap map = sloping_hall();
  map.roughness = 0.1F;
  map.stability = 5;
  map.add_sheet({0, 1.55F, -0.8F}, {1, 0, 0}, {0, 0, 1});
  EXPECT_EQ(grey_at(occupancy_grid(map, map.main_piece(), 0.1, 1.5), 12.5, 1.55), OccupancyGrid::kFree);
}

TEST(Occupancy, RefusesNoGroundAndAbsurdSizes) {
  MadeMap map;
  map.add_sheet({1, 0, 0}, {0, 0, 2}, {0, 2, 0});
  const auto message = [&](double resolution) {
    return refusal([&] { occupancy_grid(map, map.main_piece(), resolution, 1.5); });
  };
  EXPECT_THAT(message(0.1), testing::HasSubstr("--up"));
  EXPECT_THAT(message(1e-5), testing::HasSubstr("at least 0.008"));
  EXPECT_THAT(message(50), testing::HasSubstr("wider than the map"));
}

TEST(Occupancy, FilesPutTheOriginAtTheLowerLeftAndQuoteTheImage) {
  OccupancyGrid grid{0.05, {-1.5, 2}, {}};
  grid.pixels.setConstant(3, 2, 'a');
  grid.pixels(0, 0) = 'o';
  EXPECT_EQ(format_pgm(grid), "P5\n3 2\n255\naaaoaa");
  EXPECT_EQ(
      format_map_yaml(grid, "a: \"b\" #1.pgm"),
      "image: \"a: \\\"b\\\" #1.pgm\"\nmode: trinary\nresolution: 0.05\norigin: [-1.500000, 2.000000, 0.0]\n"
      "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n");
}

}  // namespace
}  // namespace cairn
