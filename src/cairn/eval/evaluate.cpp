#include "cairn/eval/evaluate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cairn/core/error.h"
#include "cairn/eval/pairing.h"

namespace cairn {
namespace {

using Pairs = std::vector<PosePair>;

struct Alignment {
  double scale = 1;
  double rmse = 0;
};

// Umeyama, "Least-squares estimation of transformation parameters between two point patterns", 1991.
Alignment align(const Pairs& pairs, bool with_scale) {
  Eigen::Matrix3Xd estimate(3, std::ssize(pairs));
  Eigen::Matrix3Xd truth(3, std::ssize(pairs));
  for (Eigen::Index i = 0; const PosePair& pair : pairs) {
    estimate.col(i) = pair.estimate.translation() - pairs.front().estimate.translation();
    truth.col(i++) = pair.truth.translation() - pairs.front().truth.translation();
  }
  if (with_scale && estimate.isZero())
    throw InputError("the estimate never moves, so it has no scale to find");
  const Eigen::Affine3d truth_from_estimate(Eigen::umeyama(estimate, truth, with_scale));
  double squares = 0;
  for (Eigen::Index i = 0; i < truth.cols(); ++i) {
    squares += (truth_from_estimate * estimate.col(i) - truth.col(i)).squaredNorm();
  }
  return {with_scale ? truth_from_estimate.linear().col(0).norm() : 1,
          std::sqrt(squares / static_cast<double>(pairs.size()))};
}

// Metres and degrees by which the estimated motion from `first` to `last` misses the true one.
Eigen::Array2d motion_error(const PosePair& first, const PosePair& last) {
  const Pose estimated = first.estimate.inverse() * last.estimate;
  const Pose error = estimated.inverse() * (first.truth.inverse() * last.truth);
  return {error.translation().norm(), rotation_angle(error) / kDegree};
}

std::vector<double> distances_along_truth(const Pairs& pairs) {
  std::vector<double> distances(pairs.size());
  for (std::size_t i = 1; i < pairs.size(); ++i) {
    distances[i] =
        distances[i - 1] + (pairs[i].truth.translation() - pairs[i - 1].truth.translation()).norm();
  }
  return distances;
}

// As in the benchmark's kit: a segment starts at every tenth pose, and ends at the first beyond its length.
std::optional<Drift> kitti_drift(const Pairs& pairs, const std::vector<double>& distances) {
  Eigen::Array2d sum = Eigen::Array2d::Zero();
  int segments = 0;
  for (std::size_t first = 0; first < pairs.size(); first += 10) {
    for (int hundreds = 1; hundreds <= 8; ++hundreds) {
      const auto last = std::ranges::upper_bound(distances, distances[first] + 100.0 * hundreds);
      if (last == distances.end()) break;
      sum += motion_error(pairs[first], pairs[static_cast<std::size_t>(last - distances.begin())]) / hundreds;
      ++segments;
    }
  }
  if (segments == 0) return std::nullopt;
  return Drift{sum[0] / segments, sum[1] / segments};
}

}  // namespace

Evaluation evaluate(const Trajectory& estimate, const Trajectory& truth, bool with_scale, Pairing pairing) {
  Pairs pairs = pairing == Pairing::kByTime ? pair_by_time(estimate, truth) : pair_by_order(estimate, truth);
  const Alignment alignment = align(pairs, with_scale);
  for (PosePair& pair : pairs) pair.estimate.translation() *= alignment.scale;

  Eigen::Array2d squares = Eigen::Array2d::Zero();
  for (std::size_t i = 1; i < pairs.size(); ++i) squares += motion_error(pairs[i - 1], pairs[i]).square();
  const Eigen::Array2d rpe = (squares / static_cast<double>(pairs.size() - 1)).sqrt();
  const std::vector<double> distances = distances_along_truth(pairs);
  return {.pairs = pairs.size(),
          .path_m = distances.back(),
          .scale = alignment.scale,
          .ate_rmse_m = alignment.rmse,
          .rpe_rmse_m = rpe[0],
          .rpe_rmse_deg = rpe[1],
          .drift = kitti_drift(pairs, distances)};
}

}  // namespace cairn
