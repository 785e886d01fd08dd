#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cairn/sim/painted_mesh.h"
#include "cairn/sim/world.h"

namespace cairn::sim {

/// What one ray sees.
struct Sight {
  Eigen::Vector3f rgb;  ///< Linear light; 1 is white.
  float depth;          ///< Along the optical axis; 0 for the sky.
  std::uint16_t look;   ///< As in Face.
};

/// The part of a world where nothing has texture.
struct BareBall {
  Eigen::Vector3f centre = Eigen::Vector3f::Zero();
  float radius = 0;
};

/// Finds the colour and depth along a camera's rays. Any number of threads may use it.
class Tracer {
 public:
  /// A mesh that a camera may see at one moment.
  struct Placed {
    const PaintedMesh* mesh;
    Pose mesh_from_camera;
    Eigen::AlignedBox2f rays;  ///< No ray outside of these hits it.
    std::uint32_t seed;        ///< Tells movers of one shape apart.
  };
  using Moment = std::vector<Placed>;  ///< The static scene comes first.

  Tracer(const World& world, std::uint64_t seed, BareBall bare);

  Moment moment(double seconds, const Pose& world_from_camera) const;

  /// `directions` have z = 1, and the columns of `steps` lead from them to the next pixel's, across and down.
  void trace(const Moment& moment, std::span<const Eigen::Vector3f> directions,
             std::span<const Eigen::Matrix2f> steps, std::span<Sight> sights) const;

  /// The unsigned distance to what stands still.
  double distance(const Eigen::Vector3d& point) const { return scene_.surface.distance(point); }

 private:
  void trace_batch(const Moment& moment, std::span<const Eigen::Vector3f> directions,
                   std::span<const Eigen::Matrix2f> steps, std::span<Sight> sights) const;

  PaintedMesh scene_;
  std::array<PaintedMesh, 2> bodies_;  ///< By Body.
  std::vector<Mover> movers_;
  BareBall bare_;
};

}  // namespace cairn::sim
