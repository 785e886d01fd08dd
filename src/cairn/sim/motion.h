#pragma once

#include <cstdint>
#include <functional>

#include "cairn/core/pose.h"
#include "cairn/sim/path.h"

namespace cairn::sim {

/// The height of the ground at a place.
using Ground = std::function<double(const Eigen::Vector2d&)>;

/// How a sensor or object moves. Its x points forward and its z up.
struct Motion {
  std::function<Pose(double seconds)> world_from_body;  ///< Also defined a little before 0.
  double duration = 0;

  /// How many samples a sensor takes, the first at 0.
  std::size_t samples(double rate_hz) const { return 1 + static_cast<std::size_t>(duration * rate_hz); }
};

/// A sensor on a car's roof, over the first `length` metres of `path`. It starts at 10 m/s, slows for
/// bends, and pitches and rolls on its springs.
Motion drive(const Path& path, double length, const Ground& ground, std::uint64_t seed);

/// A sensor in a walker's hand, on level ground. It starts from rest, bobs and sways with each step, and
/// looks around at up to 90° a second.
Motion walk(const Path& path, double length, std::uint64_t seed);

/// Smooth anticlockwise laps of an oval about the origin, with a slow sway that sets each lap a little apart.
struct Oval {
  Eigen::Vector2d half_size;
  double height;
  double lap_s;
};

/// A `length` of 0 gives a lap and so much of the next that 15 % of the trip is a revisit.
Motion glide(const Oval& oval, double length, std::uint64_t seed);

/// Endless laps of a closed path at a steady speed, from `start` metres along it.
Motion circle(Path lap, double start, double speed, Ground ground);

}  // namespace cairn::sim
