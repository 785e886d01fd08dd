#pragma once

#include <optional>
#include <vector>

#include "cairn/map/sweep.h"

namespace cairn {

struct SweepPose {
  Pose field_from_sensor = Pose::Identity();
  SweepMotion motion;
};

/// Ties a sweep's motion to the pose before it, which is what lets a scan determine its own deskewing.
struct Continuity {
  Pose field_from_previous;
  double elapsed;      ///< Seconds.
  Twist acceleration;  ///< Its usual size along each axis.
};

struct PosePrior {
  Pose field_from_sensor;                  ///< Kept along the directions that the scan does not observe.
  bool fresh = false;                      ///< It is so recent that faint relief should not override it.
  std::optional<Continuity> continuity{};  ///< Without it, the sweep's motion stays as given.
  bool measured = false;  ///< Wheels gave it, so it is better even than the noise of a young map.
};

/// The distance to the surface near one scan point, linearised about `position`, in the field's frame.
struct Tangent {
  Eigen::Vector3f position = Eigen::Vector3f::Zero();
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  float distance = 0;
  float variance = 1;  ///< Of that distance, in metres squared.
  float trust = 0;     ///< From 0 (unused) to 1.

  [[nodiscard]] float distance_at(const Eigen::Vector3f& at) const {
    return distance + normal.dot(at - position);
  }
};

/// Robust Gauss-Newton on a scan's distances to its tangents, over the pose and the motion within the sweep.
class PoseSolver {
 public:
  PoseSolver(const Scan& scan, const PosePrior& prior);

  /// Returns how far a typical point moved, in metres. `kernel` is the Geman-McClure scale, in metres.
  double step(const std::vector<Tangent>& tangents, float kernel, SweepPose& pose);

  /// Finds the motions that the last step left free, and makes later steps keep the prior along them. They
  /// are twists in the sensor's frame that move a typical point by a metre.
  const std::vector<Twist>& hold_unobserved(const std::vector<Tangent>& tangents, const SweepPose& pose);

  /// Of the pose in the last step, for a twist in the sensor's frame. It treats all points as independent.
  [[nodiscard]] const Matrix6d& information() const { return information_; }

 private:
  const Scan& scan_;
  const PosePrior& prior_;
  Twist lever_;  ///< Metres that a typical point moves for a unit of each component.
  std::vector<Twist> held_;
  Matrix6d information_ = Matrix6d::Zero();
};

}  // namespace cairn
