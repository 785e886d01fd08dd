#pragma once

#include <vector>

#include "cairn/map/pose_solver.h"

namespace cairn {

struct DepthStep {
  Twist change = Twist::Zero();  ///< In the camera's frame.
  double moved = 0;              ///< How far that takes a typical point, in metres.

  /// Treats all points as independent. Zero along the motions that no surface or outline resists.
  Matrix6d information = Matrix6d::Zero();
  Matrix6d displacement = Matrix6d::Identity();  ///< Gives the mean square by which a twist moves the points.
};

/// One robust Gauss-Newton step on the distances of `points`, in the camera's frame, to their tangents.
/// `kernel` is the Geman-McClure scale, in metres. Unobserved motions go back to `prior`.
///
/// Unlike a LiDAR, a camera often sees one small object on a large floor, whose noisy normals would hold back
/// the motion that only the object shows. So along a weak motion, only the points that face it have a say.
DepthStep depth_step(const Points& points, const std::vector<Tangent>& tangents, float kernel,
                     const Pose& field_from_camera, const Pose& prior);

}  // namespace cairn
