#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <vector>

#include "cairn/core/random.h"
#include "cairn/sim/path.h"

namespace cairn::sim {

/// A crossing of two streets, counted east and north. It also names the block to its north-east.
using Crossing = Eigen::Vector2i;

/// The plan of an endless town.
class StreetGrid {
 public:
  static constexpr double kPitch = 66;   ///< The mean distance between streets.
  static constexpr double kLane = 1.75;  ///< From a street's centre line to the middle of a lane.

  /// In a `uniform` town the ground is level, and every block is the same.
  StreetGrid(std::uint64_t seed, bool uniform);

  Eigen::Vector2d position(const Crossing& crossing) const;
  double height(const Eigen::Vector2d& place) const;

  /// The block that holds `place`, were all streets evenly spaced.
  static Crossing block_near(const Eigen::Vector2d& place);

  /// What decides the things that stand on a block, and those that move around it.
  Random block_random(const Crossing& block) const;
  Random traffic_random(const Crossing& block) const;

  /// Extends `route` through streets east of its end until it is at least `length` metres long.
  void wander(std::vector<Crossing>& route, double length) const;

  /// The right-hand lane of `route`, from a little past its first crossing. Every inner crossing is a turn.
  Path lane(const std::vector<Crossing>& route) const;

 private:
  struct Wave {
    Eigen::Vector2d radians_per_metre;
    double phase;
    double amplitude;
  };

  std::uint64_t seed_;
  bool uniform_;
  std::vector<Wave> waves_;
};

}  // namespace cairn::sim
