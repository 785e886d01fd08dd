#pragma once

#include <optional>
#include <vector>

#include "cairn/slam/pieces.h"
#include "cairn/vision/tracking.h"

namespace cairn {

/// A camera's landmarks, with the keyframes, edges and dense points that every map has.
class CameraAtlas {
 public:
  /// `map` is empty but for the name of its features, or one to go on in.
  CameraAtlas(NeuralMap map, bool metric_rig);

  [[nodiscard]] const LandmarkMap& sparse() const { return sparse_; }
  LandmarkMap& sparse() { return sparse_; }

  /// For the dense points. Its poses are out of date, and it has no landmarks, until `release`.
  NeuralMap& dense() { return map_; }
  [[nodiscard]] const NeuralMap& dense() const { return map_; }

  [[nodiscard]] std::size_t loaded() const { return loaded_; }
  [[nodiscard]] const std::vector<FoundLoop>& loops() const { return loops_; }
  [[nodiscard]] KeyframeId piece(KeyframeId keyframe) const { return pieces_[keyframe]; }

  /// Takes in the newest keyframe of `sparse`, and ties it to its neighbours and to `before`. With neither,
  /// it starts a piece.
  void add_keyframe(const View& view, std::optional<KeyframeId> before);

  /// Ties the newest keyframe to `old`, among whose landmarks it has `fix`, and bends the map to fit, unless
  /// odometry rules that out. `scale` is its present unit of length in theirs.
  bool close_loop(KeyframeId old, const Fix& fix, double scale, std::string detector);

  /// Moves the piece of `other` by `new_from_old`, and ties it to `keyframe`, which is in another.
  void join(KeyframeId keyframe, KeyframeId other, const Pose& new_from_old);

  /// Each keyframe's world_from_camera.
  [[nodiscard]] std::vector<Pose> present_poses() const;

  /// The edges as the keyframes' poses now give them.
  [[nodiscard]] std::vector<PoseEdge> present_edges() const;

  NeuralMap release() &&;

 private:
  [[nodiscard]] PoseEdge measured(KeyframeId a, KeyframeId b, EdgeKind kind) const;
  [[nodiscard]] PoseEdge edge_between(KeyframeId a, KeyframeId b, const Pose& a_from_b, EdgeKind kind) const;

  NeuralMap map_;
  LandmarkMap sparse_;
  std::size_t loaded_;
  std::size_t loaded_edges_;
  bool metric_rig_;
  std::uint32_t recording_ = 0;
  std::vector<KeyframeId> pieces_;
  std::vector<FoundLoop> loops_;
};

}  // namespace cairn
