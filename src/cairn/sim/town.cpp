#include <set>
#include <utility>

#include "cairn/sim/props.h"
#include "cairn/sim/street_grid.h"
#include "cairn/sim/world.h"

namespace cairn::sim {
namespace {

// A street's cross-section, in metres from its centre line.
constexpr double kParking = 4.9;
constexpr double kKerb = 6;
constexpr double kVerge = 6.7;
constexpr double kFootway = 8;
constexpr double kBuildingLine = 10;

constexpr double kKerbHeight = 0.14;

/// The road and the raised pavement, as one sheet whose doubled grid lines make the kerb.
void add_ground(Mesh& mesh, const StreetGrid& grid, const Eigen::AlignedBox2d& block) {
  constexpr int kLines = 19;
  const auto line = [&](int axis, int i) {
    if (i == 0) return block.min()[axis];
    if (i == kLines - 1) return block.max()[axis];
    const double share = std::clamp((i - 2.0) / (kLines - 5), 0.0, 1.0);
    return std::lerp(block.min()[axis] + kKerb, block.max()[axis] - kKerb, share);
  };
  mesh.begin(Material::kGround);
  mesh.add_sheet(kLines, kLines, [&](int row, int column) {
    const Eigen::Vector2d place(line(0, column), line(1, row));
    const bool paved = std::min(row, column) >= 2 && std::max(row, column) < kLines - 2;
    return Eigen::Vector3d(place.x(), place.y(), grid.height(place) + (paved ? kKerbHeight : 0));
  });
}

/// One side of a block: x runs along the street's centre line from a crossing, and y into the block.
struct Frontage {
  const StreetGrid& grid;
  Eigen::Vector2d crossing;
  double yaw;
  double length;

  Pose at(double x, double y, double turn = 0) const {
    const Eigen::Vector2d place = crossing + Eigen::Rotation2Dd(yaw) * Eigen::Vector2d(x, y);
    return upright(place, grid.height(place) + (y > kKerb ? kKerbHeight : 0), yaw + turn);
  }
};

void add_buildings(Mesh& mesh, const Frontage& side, Random& random) {
  constexpr double kNarrowest = 6;
  const double end = side.length - kBuildingLine - 12;  // The next side builds on the corner.
  for (double x = kBuildingLine + random.uniform(0, 2); x + kNarrowest < end;) {
    const double width = std::min<double>(random.uniform(kNarrowest, 20), end - x);
    const double front = kBuildingLine + random.uniform(0.5, 4);
    const double turn = random.uniform(-3, 3) * kDegree;
    const double depth = random.uniform(7, 11);
    if (random.uniform() < 0.82) {
      add_building(mesh, side.at(x, front, turn), width, depth, random);
    } else {  // A garden behind a wall.
      mesh.begin(Material::kPlaster);
      mesh.add_box(side.at(x, kBuildingLine), {0, 0, -0.5}, {width, 0.3, random.uniform(0.6, 1.6)});
      add_tree(mesh, side.at(x + width / 2, front + 2), random);
    }
    x += width + std::max(0.0F, random.uniform(-3, 5));
  }
}

void add_street_furniture(Mesh& mesh, const Frontage& side, Random& random) {
  const float leafiness = random.uniform(0.1, 0.9);
  for (double x = random.uniform(8, 14); x < side.length - 8;) {
    (random.uniform() < leafiness ? add_tree : add_pole)(mesh, side.at(x, kVerge), random);
    x += random.uniform(7, 18);
  }
  const float occupancy = random.uniform(0.1, 0.8);
  for (double x = random.uniform(17, 20); x < side.length - 17;) {
    const double turn = (180 + random.uniform(-3, 3)) * kDegree;
    const double scale = random.uniform(0.9, 1.2);
    if (random.uniform() < occupancy) add_car(mesh, side.at(x, kParking, turn), scale);
    x += random.uniform(5.5, 7.5);
  }
}

void add_block(Mesh& mesh, const StreetGrid& grid, const Eigen::AlignedBox2d& block, Random random) {
  using Box = Eigen::AlignedBox2d;
  constexpr std::array kAnticlockwise{Box::BottomLeft, Box::BottomRight, Box::TopRight, Box::TopLeft};
  add_ground(mesh, grid, block);
  for (int i = 0; i < 4; ++i) {
    const Frontage side{grid, block.corner(kAnticlockwise[i]), 90 * kDegree * i, block.sizes()[i % 2]};
    add_buildings(mesh, side, random);
    add_street_furniture(mesh, side, random);
  }
}

/// Cars keep right and only turn right, so those of different blocks never meet.
void add_traffic(World& world, const Ground& road, const Eigen::AlignedBox2d& block, Random& random) {
  constexpr int kCars = 3;
  const Path lane = Path::around(block, StreetGrid::kLane, 6);
  const double car_speed = random.uniform(5, 9);
  for (int i = 0; i < kCars; ++i) {
    const double start = (i + 0.9 * random.uniform()) * lane.length() / kCars;
    world.admit({Body::kCar, circle(lane, start, car_speed, road)});
  }
  const Ground pavement = [road](const Eigen::Vector2d& place) { return road(place) + kKerbHeight; };
  for (const double direction : {1.0, -1.0}) {
    const Path footway = Path::around(block, kFootway + 0.4 * direction, 2.5);
    const double speed = direction * random.uniform(1, 1.6);
    for (int i = 0; i < 2; ++i) {
      world.admit({Body::kPerson, circle(footway, random.uniform() * footway.length(), speed, pavement)});
    }
  }
}

/// The blocks within two streets of the first `length` metres of `lane`, which is beyond a sensor's reach.
std::set<std::pair<int, int>> blocks_along(const Path& lane, double length) {
  std::set<std::pair<int, int>> blocks;
  constexpr double kStep = 20;
  for (int step = 0; step * kStep < length + kStep; ++step) {
    const Crossing block = StreetGrid::block_near(lane.position(step * kStep));
    for (int i = -2; i <= 2; ++i) {
      for (int j = -2; j <= 2; ++j) blocks.emplace(block.x() + i, block.y() + j);
    }
  }
  return blocks;
}

/// `route` ends one block past the end of the standard trip.
World make_drive(const StreetGrid& grid, std::vector<Crossing> route, std::uint64_t seed, double length) {
  if (length == 0) length = grid.lane(route).length() - StreetGrid::kPitch;
  grid.wander(route, length + StreetGrid::kPitch);
  const Path lane = grid.lane(route);
  const Ground road = [grid](const Eigen::Vector2d& place) { return grid.height(place); };

  World world;
  world.sensor = drive(lane, length, road, seed);
  for (const auto& [i, j] : blocks_along(lane, length)) {
    const Eigen::AlignedBox2d block(grid.position({i, j}), grid.position({i + 1, j + 1}));
    add_block(world.mesh, grid, block, grid.block_random({i, j}));
    Random random = grid.traffic_random({i, j});
    add_traffic(world, road, block, random);
  }
  return world;
}

}  // namespace

World make_town(std::uint64_t seed, double length) {
  // A lap of two blocks; its first street again; across the middle; and two streets of the lap backwards.
  return make_drive(StreetGrid(seed, false),
                    {{0, 0}, {2, 0}, {2, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, -1}}, seed, length);
}

World make_blocks(std::uint64_t seed, double length) {
  // A lap of three blocks, and its first street again.
  return make_drive(StreetGrid(seed, true), {{0, 0}, {3, 0}, {3, 1}, {0, 1}, {0, 0}, {1, 0}, {1, -1}}, seed,
                    length);
}

World make_square(std::uint64_t seed, double length) {
  const Oval oval{.half_size = {19, 16}, .height = 1.7, .lap_s = 20};
  const Eigen::Vector2d island = oval.half_size.array() - 8;
  constexpr double kOverhang = 24;  // The outer rows run on past the corners, to close them.
  const StreetGrid level(seed, true);
  Random random(seed, 1);
  World world;
  world.sensor = glide(oval, length, seed);
  world.mesh.begin(Material::kGround);
  world.mesh.add_box(Pose::Identity(), {-150, -150, -1}, {150, 150, 0});
  for (int i = 0; i < 4; ++i) {
    const double yaw = 90 * kDegree * i;
    const Eigen::Vector2d start(-oval.half_size[i % 2] - kOverhang, oval.half_size[1 - i % 2] - 1);
    const Frontage side{level, Eigen::Rotation2Dd(yaw) * start, yaw, 8 - 2 * start.x()};
    add_buildings(world.mesh, side, random);
    add_street_furniture(world.mesh, side, random);
    const Pose quarter =
        upright({0, 0}, 0, i < 2 ? 0 : 180 * kDegree) * upright({-island.x() * (i % 2), -island.y()});
    add_building(world.mesh, quarter, island.x(), island.y(), random);
  }
  return world;
}

}  // namespace cairn::sim
