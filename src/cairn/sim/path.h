#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "cairn/sim/spline.h"

namespace cairn::sim {

using Polyline = std::vector<Eigen::Vector2d>;

/// A smooth curve in the plane, addressed by the distance along it.
class Path {
 public:
  /// Follows `corners`. A right angle becomes a bend with a least radius of about `rounding` metres.
  Path(const Polyline& corners, double rounding);

  /// A closed, clockwise lap, `inset` metres inside the edge of `box`.
  static Path around(const Eigen::AlignedBox2d& box, double inset, double rounding);

  double length() const { return curve_.span(); }
  Eigen::Vector2d position(double distance) const { return curve_(distance); }
  double heading(double distance) const;
  double curvature(double distance) const;  ///< Per metre; positive to the left.

  /// Whether the curve comes within `margin` of `box`.
  bool touches(const Eigen::AlignedBox2d& box, double margin) const;

 private:
  Spline<Eigen::Vector2d> curve_;
};

}  // namespace cairn::sim
