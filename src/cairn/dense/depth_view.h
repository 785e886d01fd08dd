#pragma once

#include <vector>

#include "cairn/core/pose.h"
#include "cairn/dense/depth_grid.h"

namespace cairn {

/// A measured point and a plane through it, in the camera's frame.
struct Facet {
  Eigen::Vector3f position;
  Eigen::Vector3f normal;
};

/// One frame's depth, and where it was taken.
struct DepthView {
  PointImage points;
  Pose odom_from_camera = Pose::Identity();
};

/// Toward the camera. Nothing near a gap, a jump in depth or the border.
std::optional<Eigen::Vector3f> normal_at(const PointImage& points, int cell);

/// At most `count` points on surfaces, shared as evenly as can be among the directions that these face, so
/// that a floor cannot outvote what stands on it. Any first part of the result is spread in the same way.
std::vector<Facet> sample_surfaces(const PointImage& points, std::size_t count);

/// At most `count` points where a surface ends in front of another. Each plane holds the line of sight and
/// the outline, and faces away from the surface. Outlines fix the motions along which flat surfaces could
/// slide.
std::vector<Facet> sample_outlines(const PointImage& points, std::size_t count);

}  // namespace cairn
