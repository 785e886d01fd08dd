#include "cairn/sim/props.h"
#include "cairn/sim/world.h"

namespace cairn::sim {
namespace {

using Area = Eigen::AlignedBox2d;

constexpr double kCeiling = 2.9;
constexpr double kHalfWall = 0.08;
constexpr double kHalfDoor = 0.6;
constexpr double kDoorHeight = 2.1;
constexpr double kHalfHall = 1.5;
constexpr int kRoomsPerSide = 7;

void add_slab(Mesh& mesh, const Area& area, double bottom, double top) {
  mesh.add_box(Pose::Identity(), {area.min().x(), area.min().y(), bottom},
               {area.max().x(), area.max().y(), top});
}

/// A wall from `start` to `end`, which lie along one axis, with a doorway centred on `door`.
void add_wall(Mesh& mesh, const Eigen::Vector2d& start, const Eigen::Vector2d& end,
              const Eigen::Vector2d& door) {
  const Eigen::Vector2d along = (end - start).normalized();
  const auto add_part = [&](const Eigen::Vector2d& from, const Eigen::Vector2d& to, double bottom) {
    const Eigen::Vector2d across = kHalfWall * along.reverse().cwiseAbs();
    add_slab(mesh, {from.cwiseMin(to) - across, from.cwiseMax(to) + across}, bottom, kCeiling);
  };
  mesh.begin(Material::kPlaster);
  add_part(start, door - kHalfDoor * along, 0);
  add_part(door - kHalfDoor * along, door + kHalfDoor * along, kDoorHeight);
  add_part(door + kHalfDoor * along, end, 0);
}

struct Room {
  Area area;
  Eigen::Vector2d hall_door;
  Eigen::Vector2d west_door;  ///< The westmost room has none.
};

/// A row of rooms along the hall, which runs along x. `side` is 1 for north of it and -1 for south.
std::vector<Room> add_row(Mesh& mesh, double hall_length, double depth, double side, Random& random) {
  std::vector<Room> row;
  double west = 0;
  for (int i = 1; i <= kRoomsPerSide; ++i) {
    const double east = hall_length * i / kRoomsPerSide + (i < kRoomsPerSide ? random.uniform(-1, 1) : 0);
    const Eigen::Vector2d inner(west, side * kHalfHall);
    const Eigen::Vector2d outer(west, side * (kHalfHall + depth));
    const Room room{Area(outer).extend(Eigen::Vector2d(east, inner.y())),
                    {std::lerp(west, east, double{random.uniform(0.35, 0.65)}), inner.y()},
                    inner + random.uniform(0.45, 0.8) * (outer - inner)};
    add_wall(mesh, inner, {east, inner.y()}, room.hall_door);
    if (i > 1) add_wall(mesh, inner, outer, room.west_door);
    row.push_back(room);
    west = east;
  }
  return row;
}

/// Passes squarely through a door, going towards `direction`.
void pass(Polyline& route, const Eigen::Vector2d& door, const Eigen::Vector2d& direction) {
  route.emplace_back(door - kHalfHall * direction);
  route.emplace_back(door + kHalfHall * direction);
}

/// East along the hall, back through the northern rooms, across the hall, and through the southern ones.
Polyline plan_lap(const std::vector<Room>& north, const std::vector<Room>& south) {
  constexpr int kCrossing = 3;
  Polyline lap{{north[1].hall_door.x(), 0}};
  pass(lap, north.back().hall_door, {0, 1});
  for (int i = kRoomsPerSide - 1; i > kCrossing; --i) pass(lap, north[i].west_door, {-1, 0});
  pass(lap, north[kCrossing].hall_door, {0, -1});
  pass(lap, south[kCrossing].hall_door, {0, -1});
  for (int i = kCrossing; i > 0; --i) pass(lap, south[i].west_door, {-1, 0});
  pass(lap, south.front().hall_door, {0, 1});
  return lap;
}

Path repeat(const Polyline& lap, int times) {
  Polyline route;
  for (int i = 0; i < times; ++i) route.insert(route.end(), lap.begin(), lap.end());
  route.push_back(lap.front());
  return {route, 0.6};
}

/// Places furniture where it blocks neither other furniture nor any of `walkways`.
void furnish(Mesh& mesh, const Area& room, const std::vector<const Path*>& walkways, Random& random) {
  std::vector<Area> taken;
  for (int attempt = 0; attempt < 30; ++attempt) {
    const Eigen::Vector2d half_size{random.uniform(0.35, 1), random.uniform(0.25, 0.5)};
    const bool against_wall = random.uniform() < 0.7;
    const double yaw = against_wall ? 90.0 * static_cast<double>(random.bits() % 4) : random.uniform(0, 360);
    const Eigen::Matrix2d turn = Eigen::Rotation2Dd(yaw * kDegree).matrix();
    const Eigen::Vector2d reach = turn.cwiseAbs() * half_size;
    Eigen::Vector2d share{random.uniform(-1, 1), random.uniform(-1, 1)};
    if (against_wall) share = turn * Eigen::Vector2d(share.x(), 1);
    const Eigen::Vector2d play = (room.sizes() / 2 - reach).array() - kHalfWall - 0.02;
    const Eigen::Vector2d centre = room.center() + share.cwiseProduct(play);
    const Area footprint(centre - reach, centre + reach);
    if (std::ranges::any_of(taken, [&](const Area& other) { return other.intersects(footprint); }) ||
        std::ranges::any_of(walkways, [&](const Path* path) { return path->touches(footprint, 0.6); })) {
      continue;
    }
    taken.push_back(footprint);
    add_furniture(mesh, upright(centre, 0, yaw * kDegree), half_size, kCeiling, random);
  }
}

void add_people(World& world, const Path& lap, int count, Random& random) {
  const double speed = random.uniform(0.7, 1.3);
  for (int i = 0; i < count; ++i) {
    const double start = (i + 0.8 * random.uniform()) * lap.length() / count;
    world.admit({Body::kPerson, circle(lap, start, speed, [](const Eigen::Vector2d&) { return 0.0; })});
  }
}

}  // namespace

World make_rooms(std::uint64_t seed, double length) {
  constexpr double kRevisit = 15;
  Random random(seed, 1);
  World world;
  const double hall_length = kRoomsPerSide * random.uniform(7.2, 8);
  const double north_depth = random.uniform(6, 9);
  const double south_depth = random.uniform(6, 9);
  std::vector<Room> rooms = add_row(world.mesh, hall_length, north_depth, 1, random);
  const std::vector<Room> south = add_row(world.mesh, hall_length, south_depth, -1, random);
  const Polyline lap = plan_lap(rooms, south);
  rooms.insert(rooms.end(), south.begin(), south.end());
  world.mesh.begin(Material::kPlaster);
  add_slab(world.mesh, rooms.front().area.merged(rooms.back().area), 0, kCeiling);

  const Path one_lap = repeat(lap, 1);
  if (length == 0) length = one_lap.length() + kRevisit;
  world.sensor = walk(repeat(lap, 2 + static_cast<int>(length / one_lap.length())), length, seed);

  const Area hall(Eigen::Vector2d(0, -kHalfHall), Eigen::Vector2d(hall_length, kHalfHall));
  add_people(world, Path::around(hall, 0.6, 0.4), 6, random);
  for (const Room& room : rooms) {
    const Path pacing = Path::around(room.area, 1.8, 0.5);
    furnish(world.mesh, room.area, {&one_lap, &pacing}, random);
    add_people(world, pacing, 1, random);
  }
  return world;
}

World make_gallery(std::uint64_t seed, double length) {
  const Oval oval{.half_size = {4, 3.4}, .height = 1.4, .lap_s = 20};
  World world;
  world.sensor = glide(oval, length, seed);
  const auto grown = [&](double margin) {
    const Eigen::Vector2d corner = oval.half_size.array() + margin;
    return Area(-corner, corner);
  };
  const Area room = grown(2);
  add_slab(world.mesh, room, 0, kCeiling);
  world.mesh.begin(Material::kPlaster);
  add_slab(world.mesh, grown(-1.9), 0, kCeiling);

  Polyline lap;
  for (int i = 0; i <= 40; ++i) {
    lap.emplace_back(world.sensor.world_from_body(oval.lap_s * i / 40).translation().head<2>());
  }
  const Path walkway(lap, 0.5);
  Random random(seed, 1);
  furnish(world.mesh, room, {&walkway}, random);
  return world;
}

World make_corridor(std::uint64_t seed, double length) {
  constexpr double kOutOfSight = 500;
  if (length == 0) length = 110;
  World world;
  add_slab(world.mesh,
           {Eigen::Vector2d(-kOutOfSight, -kHalfHall), Eigen::Vector2d(length + kOutOfSight, kHalfHall)}, 0,
           kCeiling);
  world.sensor = walk(Path({{0, 0}, {length + 1, 0}}, 1), length, seed);
  return world;
}

}  // namespace cairn::sim
