#pragma once

#include <span>

#include "cairn/map/neural_field.h"

namespace cairn {

/// Where a scan was taken from, in a field's frame.
struct Viewpoint {
  Eigen::Vector3f position;
  Eigen::Vector3f spin_axis;
};

struct LocalPlane {
  Eigen::Vector3f normal;  ///< Toward the viewpoint.
  float roughness;         ///< kUnknownRoughness if the points there do not span a surface.
  bool provisional;        ///< It took points from beyond the adjacent voxels.
};

/// The plane through the neural points around `at` and the measured `hits`, which starts a point's
/// orientation.
LocalPlane local_plane(const NeuralField& field, const Eigen::Vector3f& at,
                       std::span<const Eigen::Vector3f> hits, const Viewpoint& viewpoint);

}  // namespace cairn
