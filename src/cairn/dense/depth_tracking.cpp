#include "cairn/dense/depth_tracking.h"

#include <Eigen/LU>
#include <algorithm>

#include "cairn/dense/depth_matcher.h"
#include "cairn/dense/depth_solver.h"

namespace cairn {
namespace {

constexpr std::size_t kSurfacePoints = 1200, kOutlinePoints = 150;
constexpr std::size_t kCoarseSurfacePoints = 200, kCoarseOutlinePoints = 40;
constexpr std::size_t kFewestPoints = 100;
constexpr double kSearchTurn = 14 * kDegree;

// Neighbouring points share the sensor's and the map's errors, and some errors are common to all.
constexpr double kOvercount = 40;
constexpr double kCommonError = 0.15;  // voxels

struct Fit {
  Pose field_from_camera;
  double overlap = 0;
  double rms = 0;
  double outlines = 0;  // The share of the outline points that lie on the last view's.
  double conflict = 0;

  [[nodiscard]] double score() const { return overlap + outlines / 4 - 2 * conflict; }
  [[nodiscard]] bool convincing() const { return overlap > 0.35 && conflict < 0.15 * overlap; }
  [[nodiscard]] bool beyond_doubt() const { return overlap > 0.7 && conflict < 0.02; }
};

// The inverse of the sum of both kinds of covariance, in a form that allows either to be infinite.
Matrix6d honest_information(const DepthStep& step, double voxel_size) {
  const Matrix6d own = step.information / kOvercount;
  const Matrix6d common = step.displacement / std::pow(kCommonError * voxel_size, 2);
  const Matrix6d both = own * (own + common).inverse() * common;
  return (both + both.transpose()) / 2;
}

class DepthRegistration {
 public:
  DepthRegistration(const DepthMatcher& matcher, float voxel_size, std::span<const Facet> surfaces,
                    std::span<const Facet> outlines)
      : matcher_(matcher),
        voxel_(voxel_size),
        fine_(surfaces, outlines),
        coarse_(surfaces.first(std::min(surfaces.size(), kCoarseSurfacePoints)),
                outlines.first(std::min(outlines.size(), kCoarseOutlinePoints))) {}

  // Motions that nothing shows keep those of `guess`.
  [[nodiscard]] Fit align(const Pose& guess, const Twist& offset) const {
    Pose pose = guess * exp_se3(offset);
    float kernel = 6;  // voxels
    for (int round = 0; round < 15; ++round) {
      const DepthStep step =
          depth_step(coarse_.points, matcher_.match_coarsely(coarse_, pose), kernel * voxel_, pose, guess);
      pose = pose * exp_se3(step.change);
      const double moved = step.moved / voxel_;
      if (moved < 0.1 && kernel <= 1) break;
      kernel = std::max(kernel * (moved < 0.5 ? 0.5F : 0.85F), 0.7F);
    }
    return judge(coarse_, matcher_.match_finely(coarse_, pose), pose);
  }

  [[nodiscard]] std::optional<DepthPose> refine(const Pose& start, const Pose& odom_from_field) const {
    Pose pose = start;
    std::vector<Tangent> tangents;
    DepthStep step;
    for (int round = 0; round < 6; ++round) {
      tangents = matcher_.match_finely(fine_, pose);
      // A step costs less than a pass through the field, so each pass serves two.
      double moved = 0;
      for (int i = 0; i < 2; ++i) {
        step = depth_step(fine_.points, tangents, (round == 0 ? 0.5F : 0.2F) * voxel_, pose, start);
        pose = pose * exp_se3(step.change);
        moved += step.moved;
      }
      if (round > 0 && moved < 0.03 * voxel_) break;
    }
    const Fit fit = judge(fine_, tangents, pose);
    if (!fit.convincing()) return {};
    return DepthPose{orthonormalized(odom_from_field * pose), honest_information(step, voxel_), fit.overlap,
                     fit.rms};
  }

 private:
  [[nodiscard]] Fit judge(const DepthSample& sample, const std::vector<Tangent>& tangents,
                          const Pose& pose) const {
    const Eigen::Isometry3f place = pose.cast<float>();
    Fit fit{pose};
    for (std::size_t i = 0; i < tangents.size(); ++i) {
      const float distance = tangents[i].distance_at(place * sample.points[i]);
      if (tangents[i].trust == 0 || distance * distance > voxel_ * voxel_ / 16 + 4 * tangents[i].variance)
        continue;
      ++(i < sample.surfaces ? fit.overlap : fit.outlines);
      if (i < sample.surfaces) fit.rms += distance * distance;
    }
    fit.rms = std::sqrt(fit.rms / std::max(fit.overlap, 1.0));
    fit.overlap /= static_cast<double>(sample.surfaces);
    fit.outlines /= static_cast<double>(std::max(tangents.size() - sample.surfaces, kCoarseOutlinePoints));
    fit.conflict = matcher_.conflict(sample, pose);
    return fit;
  }

  const DepthMatcher& matcher_;
  float voxel_;
  DepthSample fine_;
  DepthSample coarse_;
};

}  // namespace

std::optional<DepthPose> register_depth(const DepthGrid& grid, const LocalMap& map, const DepthView& last,
                                        const PointImage& points, std::span<const Pose> guesses) {
  const std::vector<Facet> surfaces = sample_surfaces(points, kSurfacePoints);
  if (surfaces.size() < kFewestPoints || guesses.empty()) return {};
  const DepthMatcher matcher(grid, map, last);
  const DepthRegistration registration(matcher, map.field().voxel_size(), surfaces,
                                       sample_outlines(points, kOutlinePoints));

  // An earlier start is the likelier, so a later one must do clearly better.
  std::optional<Fit> best;
  const auto start_from = [&](const Pose& guess, const Twist& offset) {
    const Fit fit = registration.align(map.odom_from_field().inverse() * guess, offset);
    if (!best || fit.score() > best->score() + 0.03) best = fit;
  };
  for (const Pose& guess : guesses) start_from(guess, Twist::Zero());
  for (const int axis : {4, 3}) {
    if (best->beyond_doubt()) break;
    for (const double turn : {kSearchTurn, -kSearchTurn})
      start_from(guesses.front(), turn * Twist::Unit(axis));
  }
  return registration.refine(best->field_from_camera, map.odom_from_field());
}

}  // namespace cairn
