#pragma once

#include <vector>

#include "cairn/dense/depth_view.h"
#include "cairn/map/local_map.h"
#include "cairn/map/pose_solver.h"

namespace cairn {

/// The points of a frame that are registered: first those on surfaces, then those on outlines.
struct DepthSample {
  DepthSample(std::span<const Facet> on_surfaces, std::span<const Facet> on_outlines);

  Points points;
  Points normals;
  std::size_t surfaces;
};

/// Finds the planes of a map that a sample's points should lie on. Keeps references to its arguments.
class DepthMatcher {
 public:
  DepthMatcher(const DepthGrid& grid, const LocalMap& map, const DepthView& last);

  /// To what the last view saw in each point's direction, or else the nearest neural point. It reaches far.
  [[nodiscard]] std::vector<Tangent> match_coarsely(const DepthSample& sample,
                                                    const Pose& field_from_camera) const;

  /// To the field, which reaches under two voxels.
  [[nodiscard]] std::vector<Tangent> match_finely(const DepthSample& sample,
                                                  const Pose& field_from_camera) const;

  /// The share of the sample's surface points in space that the last view saw through.
  [[nodiscard]] double conflict(const DepthSample& sample, const Pose& field_from_camera) const;

 private:
  void match_outlines(const DepthSample& sample, const Eigen::Isometry3f& field_from_camera, float reach,
                      std::vector<Tangent>& tangents) const;
  [[nodiscard]] std::optional<Facet> seen_toward(const Eigen::Vector3f& at) const;
  [[nodiscard]] float variance(const Eigen::Vector3f& point) const;

  const DepthGrid& grid_;
  const NeuralField& field_;
  const PointImage& last_;
  Eigen::Isometry3f field_from_last_;
  Eigen::Isometry3f last_from_field_;
  std::vector<Facet> outlines_;  ///< The last view's, in the field's frame.
};

}  // namespace cairn
