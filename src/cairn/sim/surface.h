#pragma once

#include <memory>
#include <span>

#include "cairn/sim/mesh.h"

struct RTCSceneTy;

namespace cairn::sim {

/// A mesh indexed for rays and nearest points. Queries may run on any number of threads.
class Surface {
 public:
  explicit Surface(const Mesh& mesh);

  /// Shortens each of `ranges`, which are in lengths of their direction, to the first hit, where that is
  /// nearer, and then also sets its place in `triangles`, if given.
  /// Neighbouring directions should be alike, because they are traced together.
  void cast(const Pose& mesh_from_sensor, std::span<const Eigen::Vector3f> directions,
            std::span<float> ranges, std::span<std::uint32_t> triangles = {}) const;

  /// The unsigned distance to the nearest triangle.
  double distance(const Eigen::Vector3d& point) const;

 private:
  std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace cairn::sim
