#pragma once

#include <deque>
#include <span>
#include <vector>

#include "cairn/core/pose.h"
#include "cairn/map/class_votes.h"
#include "cairn/map/fitting.h"
#include "cairn/map/free_space.h"

namespace cairn {

/// The longest ray, in voxels, whose point a keyframe can still hold.
constexpr float kLongestRange = 480;

/// A neural point that has left the local map, in the frame of the scan a third of the way from its first to
/// its last. Early scans decide most about a point, so that is where it follows a loop best.
struct AnchoredPoint {
  std::uint32_t anchor;
  ClassFeature classes;
  NeuralPoint point;
};

/// The part of the map that is being fitted and tracked against: the points within a radius of the sensor and
/// seen within a travelled distance. It lives in the odometry frame, so a loop never disturbs it.
class LocalMap {
 public:
  LocalMap(float voxel_size, bool filter_moving, const Decoder& decoder = shipped_decoder())
      : field_(voxel_size, decoder), filter_moving_(filter_moving) {}

  [[nodiscard]] const NeuralField& field() const { return field_; }

  /// A shift that keeps the field's floats small however far the sensor goes.
  [[nodiscard]] const Pose& odom_from_field() const { return odom_from_field_; }

  /// Adds a deskewed scan, in the sensor's frame. Returns the points that leave the local map.
  std::vector<AnchoredPoint> integrate(const Points& scan, const Pose& odom_from_sensor);

  /// Fits the features to a scan that was added before, at a better pose.
  void refit(const Points& scan, const Pose& odom_from_sensor);

  /// Learns classes from a label for each point of a scan, or from none. A point without a class counts for
  /// `unlabelled_weight` of a label, as evidence that there is none.
  void label(const Points& scan, std::span<const ClassId> labels, const Pose& odom_from_sensor,
             float unlabelled_weight = 0);

  /// Copies of all its points, as they would leave it; or of one in `stride` of those in the field.
  [[nodiscard]] std::vector<AnchoredPoint> snapshot(std::size_t stride = 1) const;

  /// How many measured points were dropped for lying in free space.
  [[nodiscard]] std::size_t moving_points() const { return moving_points_; }

 private:
  struct Visit {
    Pose odom_from_sensor;
    double travelled;
  };

  Points grow(const Points& hits, const Eigen::Vector3f& origin);
  std::vector<AnchoredPoint> prune(const FreeSpace& view, const Eigen::Vector3f& origin);
  [[nodiscard]] AnchoredPoint anchored(PointId id) const;
  [[nodiscard]] bool was_free(const Eigen::Vector3f& at) const;
  [[nodiscard]] std::uint32_t current_scan() const { return visits_.size() - 1; }
  void remove(PointId id);
  void recentre(const Eigen::Vector3d& odom_position);

  NeuralField field_;
  std::vector<FitMemory> memory_;
  std::vector<ClassVotes> votes_;  ///< For each point, from the first label on.
  Pose odom_from_field_ = Pose::Identity();
  std::vector<Visit> visits_;
  std::deque<FreeSpace> views_;
  std::vector<AnchoredPoint> displaced_;
  float radius_ = 0;
  bool filter_moving_;
  std::size_t moving_points_ = 0;
};

}  // namespace cairn
