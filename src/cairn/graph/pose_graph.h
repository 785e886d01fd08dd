#pragma once

#include <optional>
#include <vector>

#include "cairn/core/pose_edge.h"

namespace cairn {

/// Where the edges along the shortest path put one keyframe relative to another.
struct Expectation {
  Pose other_from_this;
  Matrix6d covariance;        ///< Of the error e in other_from_this * exp(e).
  double distance = 0;        ///< Metres along that path.
  double scale_variance = 0;  ///< See PoseEdge.
};

/// Keyframe poses and the edges between them, defended against false loops.
class PoseGraph {
 public:
  PoseGraph() = default;
  PoseGraph(std::vector<Pose> poses, std::vector<PoseEdge> edges)
      : poses_(std::move(poses)), log_scales_(poses_.size()), edges_(std::move(edges)) {}

  [[nodiscard]] const std::vector<Pose>& poses() const { return poses_; }
  [[nodiscard]] const std::vector<PoseEdge>& edges() const { return edges_; }

  /// By how much loops have stretched the map around each keyframe. They stay 0 for a sensor with a scale.
  [[nodiscard]] const std::vector<double>& log_scales() const { return log_scales_; }

  /// Starts a piece that is connected to nothing.
  KeyframeId start_piece(const Pose& world_from_sensor);

  /// Adds a keyframe by odometry from the last one.
  KeyframeId extend(const Pose& last_from_new, const Matrix6d& covariance);

  /// One entry for each keyframe; nothing for those that are not connected to `keyframe`.
  [[nodiscard]] std::vector<std::optional<Expectation>> expectations(KeyframeId keyframe, bool loops) const;

  /// Returns false, and forgets the loop, if odometry cannot have drifted that far. Otherwise it becomes the
  /// last edge. If it contradicts earlier loops, all of them vote, which may reject it or take those back.
  bool add_loop(PoseEdge loop);

  /// Applies the loops that were too small to be worth a solve, and gives rejected ones another vote.
  void settle();

 private:
  void join(const PoseEdge& loop);
  void solve(KeyframeId member, bool vote);
  [[nodiscard]] double misfit(const PoseEdge& edge) const;

  std::vector<Pose> poses_;
  std::vector<double> log_scales_;
  std::vector<PoseEdge> edges_;
  std::vector<KeyframeId> unsettled_;  ///< A member of each piece that has loops.
};

}  // namespace cairn
