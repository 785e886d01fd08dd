#pragma once

#include "cairn/vision/search.h"

namespace cairn {

struct Triangulation {
  Eigen::Vector3d position;
  Measurement other;
};

/// The inverse depth along `ray` at which a second camera's measurement is best met.
double inverse_depth_from(const Eigen::Vector3d& ray, const Pose& other_from_this, const Measurement& other);

/// Finds a keypoint of one keyframe again in the view of an earlier one, along its epipolar line. `own` and
/// `look` are the keypoint's.
std::optional<Triangulation> triangulate(const LandmarkMap& map, const Descriptor& descriptor,
                                         const Measurement& own, const Look& look, KeyframeId earlier,
                                         const View& view);

}  // namespace cairn
