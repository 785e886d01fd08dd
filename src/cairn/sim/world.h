#pragma once

#include <cstdint>
#include <vector>

#include "cairn/sim/mesh.h"
#include "cairn/sim/motion.h"

namespace cairn::sim {

/// No sensor or mover goes faster, in metres a second.
constexpr double kSpeedLimit = 15;

enum class Body : std::uint8_t { kCar, kPerson };

struct Mover {
  Body body;
  Motion motion;
};

/// A scene and a trip through it. z is up.
struct World {
  Mesh mesh;  ///< Everything that stands still.
  Motion sensor;
  std::vector<Mover> movers;

  /// Adds `mover`, unless it would ever run into the sensor.
  void admit(Mover mover);
};

/// Each takes the trip's length in metres, or 0 for its standard route. The surroundings of a place depend
/// on the seed alone, so a short trip is the start of a long one.
World make_town(std::uint64_t seed, double length);
World make_blocks(std::uint64_t seed, double length);
World make_rooms(std::uint64_t seed, double length);
World make_corridor(std::uint64_t seed, double length);
World make_gallery(std::uint64_t seed, double length);
World make_square(std::uint64_t seed, double length);

}  // namespace cairn::sim
