#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "cairn/core/pose.h"
#include "cairn/core/scan.h"
#include "cairn/sim/scenario.h"
#include "cairn/sim/surface.h"
#include "cairn/sim/world.h"

namespace cairn::sim {

struct LabelledScan {
  Scan scan;
  std::vector<bool> moving;  ///< For each point, whether it lies on a moving object.
};

/// A LiDAR's trip through a world, with its exact truth. Scans are rendered on demand, in any order and
/// from any thread, and are the same at any thread count.
///
/// Poses and surfaces are in the scene's frame, where z is up and the first pose is not the origin.
class Simulation {
 public:
  /// Throws InputError if the scenario makes no sense.
  explicit Simulation(const Scenario& scenario);

  /// Runs the scenario's sensor through a world of the caller's own.
  Simulation(World world, const Scenario& scenario);

  std::size_t size() const;

  /// A scan is stamped at the end of its sweep, so its point times are at most 0. The first stamp is 0.
  Stamp stamp(std::size_t frame) const;
  Scan scan(std::size_t frame) const { return labelled_scan(frame).scan; }
  LabelledScan labelled_scan(std::size_t frame) const;

  Pose world_from_sensor(Stamp stamp) const;
  Trajectory truth() const;  ///< At each scan's stamp.
  const Motion& motion() const { return world_.sensor; }

  /// Everything that stands still, including faces that no ray can reach.
  const Mesh& mesh() const { return world_.mesh; }
  double distance_to_surface(const Eigen::Vector3d& point) const { return surface_.distance(point); }

 private:
  /// A mover that a sweep may hit.
  struct Nearby {
    const Mover* mover;
    Eigen::Vector3d position;  ///< At the sweep's end.
  };

  std::vector<Nearby> movers_in_range(double seconds) const;
  float column_time(std::size_t column) const;

  /// Fills in one column's exact ranges, with and without the movers.
  void cast_column(std::size_t column, double seconds, std::span<const Nearby> movers,
                   std::span<float> static_ranges, std::span<float> ranges) const;

  Scenario scenario_;
  Lidar lidar_;
  World world_;
  Surface surface_;
  std::array<Surface, 2> bodies_;  ///< By Body.
  Points directions_;              ///< Column after column, each from the lowest beam up.
};

}  // namespace cairn::sim
