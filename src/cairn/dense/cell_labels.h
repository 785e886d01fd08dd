#pragma once

#include <span>

#include "cairn/core/detection.h"
#include "cairn/dense/depth_grid.h"

namespace cairn {

/// The measured points of a view, each with a class or none.
struct LabelledPoints {
  std::vector<Eigen::Vector3f> points;
  std::vector<ClassId> labels;
};

/// Looks each point up in a label image, which the camera took from `image_from_points`.
LabelledPoints label_by_image(const DepthGrid& grid, const PointImage& points, const Image<ClassId>& image,
                              const Eigen::Isometry3f& image_from_points);

/// Gives a detection's label, plus one, to the points in its box that are about as deep as the box's middle.
LabelledPoints label_by_boxes(const DepthGrid& grid, const PointImage& points,
                              std::span<const Detection> objects);

}  // namespace cairn
