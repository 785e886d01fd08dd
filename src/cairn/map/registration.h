#pragma once

#include "cairn/map/neural_field.h"
#include "cairn/map/pose_solver.h"

namespace cairn {

/// How well a scan lies on a field. Balanced shares weigh the directions that surfaces face alike, so that
/// the ground cannot outvote the walls.
struct Agreement {
  int inliers = 0;         ///< Points on a surface.
  double rms = 0;          ///< Of their distances, in metres.
  double overlap = 0;      ///< Their share of the scan.
  double score = 0;        ///< The same, balanced. It ranks poses of one scan.
  double consistency = 0;  ///< Their balanced share of the points that have a surface in reach.
  Eigen::Matrix3f facing =
      Eigen::Matrix3f::Zero();  ///< The inliers' normals, in the sensor's frame, as a scatter.
};

struct Registration {
  SweepPose pose;
  bool converged = false;
  int iterations = 0;
  Agreement agreement;
  Matrix6d information = Matrix6d::Zero();  ///< See PoseSolver.
  std::vector<Twist> unobserved;            ///< See PoseSolver.

  /// Of the pose, for a twist in the sensor's frame.
  [[nodiscard]] Matrix6d covariance() const;
};

/// Pulls a few hundred points toward the nearest neural points, from up to about six voxels away.
SweepPose align_coarsely(const NeuralField& field, const Scan& scan, SweepPose start, const PosePrior& prior);

/// Minimises the field's values at the scan's points. `start` must be within about a voxel.
Registration register_scan(const NeuralField& field, const Scan& scan, const SweepPose& start,
                           const PosePrior& prior);

Agreement agreement(const NeuralField& field, const Scan& scan, const SweepPose& pose);

/// The field's points that a registered, dense `scan` sees through, as a share of those plus the ones it
/// confirms. Another street with the same ground and building line can agree well, but not in what is empty.
double free_space_conflict(const NeuralField& field, const Scan& scan, const Registration& registration);

/// Above this conflict, the scan is of another place.
constexpr double kMostConflict = 0.2;

/// Errors of a guess that are worth trying, a coarse alignment's reach apart. Ring 0 is near and ring 1 wide.
std::vector<Twist> search_ring(int ring, double voxel_size);

/// Aligns coarsely from every start, and registers the one that then agrees best.
Registration register_best(const NeuralField& field, const Scan& scan, const std::vector<SweepPose>& starts,
                           const PosePrior& prior);

}  // namespace cairn
