#pragma once

#include "cairn/core/pose_edge.h"

namespace cairn {

/// A keyframe's pose, with the logarithm of its unit of length.
struct GraphNode {
  /// A shift and a rotation vector, both in the keyframe's frame, and a change of `log_scale`.
  using Change = Eigen::Matrix<double, 7, 1>;

  Pose pose;
  double log_scale = 0;

  [[nodiscard]] GraphNode changed(const Change& change) const;
};

/// How far two nodes are from what an edge measured, in standard deviations: shift, turn and scale.
class EdgeError {
 public:
  using Error = Eigen::Matrix<double, 7, 1>;
  using Slope = Eigen::Matrix<double, 7, 7>;

  /// Keeps a reference to `edge`.
  explicit EdgeError(const PoseEdge& edge);

  [[nodiscard]] Error operator()(const GraphNode& a, const GraphNode& b) const;

  /// By the changes of `a`, then of `b`.
  [[nodiscard]] std::pair<Slope, Slope> slopes(const GraphNode& a, const GraphNode& b) const;

 private:
  [[nodiscard]] double units_of(const GraphNode& a) const;

  const PoseEdge& edge_;
  Slope whiten_ = Slope::Zero();
};

}  // namespace cairn
