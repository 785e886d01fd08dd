#pragma once

#include <deque>
#include <vector>

#include "cairn/graph/pose_graph.h"
#include "cairn/lidar/odometry.h"
#include "cairn/loops/verification.h"

namespace cairn {

/// The elastic map and its pose graph, kept in step, and tied to the run of odometry that feeds them.
class Atlas {
 public:
  /// `map` is empty, or one to extend.
  explicit Atlas(NeuralMap map);

  [[nodiscard]] const NeuralMap& map() const { return map_; }
  [[nodiscard]] const PoseGraph& graph() const { return graph_; }
  [[nodiscard]] KeyframeId newest() const { return map_.keyframes.size() - 1; }

  /// How many keyframes the map came with.
  [[nodiscard]] std::size_t loaded() const { return loaded_; }

  /// The first keyframe of the present run of odometry.
  [[nodiscard]] KeyframeId run_start() const { return run_start_; }

  /// Takes each scan that enters the local map. Returns whether it became a keyframe.
  bool add_scan(const PreparedScan& scan, const Tracking& tracking, const LocalMap& local);

  /// Takes points that left the local map.
  void store(const std::vector<AnchoredPoint>& points) { store_in(map_, points); }

  /// The same into a copy of the map.
  void store_in(NeuralMap& map, const std::vector<AnchoredPoint>& points) const;

  /// Takes all of the local map. The next scan starts a new piece.
  void end_run(const LocalMap& local);

  /// The old map around a keyframe, in its frame, without what the latest keyframes added. That includes
  /// points which the old pass made and which are still in the local map.
  [[nodiscard]] NeuralField old_place(KeyframeId keyframe, const LocalMap& local) const;

  /// Ties the newest keyframe to an earlier one, unless odometry rules it out.
  bool add_loop(const Match& match);

  /// Applies all loops, and merges the passes that are still waiting.
  void settle();

  /// Where the graph now puts a pose that was tracked at or after `keyframe`.
  [[nodiscard]] Pose corrected(KeyframeId keyframe, const Pose& odom_from_sensor) const;

  NeuralMap release() && { return std::move(map_); }

 private:
  struct Station {
    Pose odom_from_sensor = Pose::Identity();
    double travelled = 0;
    bool continued = false;  ///< The next keyframe is of the same run.
  };
  struct Anchor {
    KeyframeId keyframe;
    Pose keyframe_from_scan;
  };

  void add_keyframe(const PreparedScan& scan, const Pose& odom_from_sensor, const LocalMap& local);
  [[nodiscard]] std::vector<KeyframeId> older_around(KeyframeId old, KeyframeId recent) const;
  void merge_until(double travelled);
  void follow_graph();

  NeuralMap map_;
  PoseGraph graph_;
  std::size_t loaded_;
  std::uint32_t recording_ = 0;
  std::vector<Station> stations_;  ///< One for each keyframe.
  std::vector<Anchor> anchors_;    ///< One for each scan of the present run.
  KeyframeId run_start_ = 0;
  Matrix6d drift_ = Matrix6d::Zero();  ///< The latest scan's covariance relative to the newest keyframe.
  std::deque<std::size_t> unmerged_;   ///< Loop edges whose passes have not been merged.
};

}  // namespace cairn
