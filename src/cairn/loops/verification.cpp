#include "cairn/loops/verification.h"

#include <Eigen/Eigenvalues>

#include "cairn/core/parallel.h"

namespace cairn {
namespace {

constexpr std::size_t kPlacesTried = 16;
constexpr float kLeastSimilarity = 0.35F;

// Shares. True matches on real scans have a consistency above 0.78 and mostly a conflict below 0.05; false
// ones that reach a consistency of 0.7 have a conflict above 0.1.
constexpr double kLeastOverlap = 0.45;
constexpr double kLeastConsistency = 0.7;  // After the conflict is taken off.
constexpr double kLeastWeakestShare = 0.004;
constexpr double kLeastScore = 0.13;
constexpr double kLeastExplained = 0.33;
constexpr double kConclusiveScore = 0.19;

// The least share, over all directions, of the probe's surfaces facing that way that the old map has too. Any
// bare hall fits another; what tells them apart is the few surfaces that face along it.
double least_explained(const Probe& probe, const Agreement& agreement) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> axes;
  const Eigen::Matrix3f whiten = axes.computeDirect(probe.facing).operatorInverseSqrt();
  return axes.computeDirect(whiten * agreement.facing * whiten, Eigen::EigenvaluesOnly).eigenvalues()[0];
}

// The share of the information about position that lies along its weakest axis.
double weakest_share(const Matrix6d& information) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
  axes.computeDirect(information.topLeftCorner<3, 3>(), Eigen::EigenvaluesOnly);
  return axes.eigenvalues()[0] / axes.eigenvalues().sum();
}

}  // namespace

PosePrior Probe::prior(const Pose& guess) const {
  // Continuity with a pose long ago allows any speed that a vehicle has.
  return {guess, false, Continuity{guess, 10, Twist{4, 4, 4, 0.5, 0.5, 0.5}}};
}

Pose world_from_sensor(const NeuralMap& map, const Match& match) {
  return map.keyframes[match.place.keyframe].world_from_sensor * match.place.keyframe_from_sensor;
}

KeyframeId nearest_keyframe(const NeuralMap& map, const Eigen::Vector3d& position) {
  return std::ranges::min(map.main_piece(), {}, [&](KeyframeId id) {
    return (map.keyframes[id].world_from_sensor.translation() - position).squaredNorm();
  });
}

std::vector<KeyframeId> keyframes_around(const NeuralMap& map, KeyframeId centre) {
  std::vector<KeyframeId> keyframes;
  for (const Reached& reached :
       walk_edges(map.keyframes.size(), map.edges, centre, {1.25 * kPlaceRadius * map.voxel_size})) {
    keyframes.push_back(reached.keyframe);
  }
  return keyframes;
}

NeuralField submap(const NeuralMap& map, const std::vector<KeyframeId>& keyframes) {
  NeuralField field(map.voxel_size, map.decoder);
  const Pose field_from_world = map.keyframes[keyframes.front()].world_from_sensor.inverse();
  for (const KeyframeId id : keyframes) map.add_to(field, field_from_world, id);
  return field;
}

std::optional<Match> verify(const NeuralField& field, const Probe& probe, const Candidate& candidate,
                            const std::vector<Twist>& offsets) {
  const Pose& guess = candidate.keyframe_from_sensor;
  std::vector<SweepPose> starts{{guess, {}}};
  for (const Twist& offset : offsets) starts.push_back({guess * exp_se3(offset), {}});
  const Registration registration = register_best(field, probe.tracking, starts, probe.prior(guess));
  const Agreement& agreement = registration.agreement;
  if (agreement.overlap < kLeastOverlap || agreement.score < kLeastScore ||
      !registration.unobserved.empty() || weakest_share(registration.information) < kLeastWeakestShare) {
    return std::nullopt;
  }
  const double conflict = free_space_conflict(field, probe.mapping, registration);
  if (conflict > kMostConflict || agreement.consistency - conflict < kLeastConsistency) return std::nullopt;
  const double explained = least_explained(probe, agreement);
  if (!(explained >= kLeastExplained)) return std::nullopt;

  // The old map is itself a little bent, which no registration can show.
  const double slack = field.voxel_size() / 20;
  const Twist floor{slack, slack, slack, 0.1 * kDegree, 0.1 * kDegree, 0.1 * kDegree};
  Match match{candidate, registration.covariance(), agreement,
              agreement.score >= kConclusiveScore && explained - 3 * conflict >= kLeastExplained};
  match.covariance.diagonal() += floor.cwiseAbs2();
  match.place.keyframe_from_sensor = registration.pose.field_from_sensor;
  return match;
}

std::optional<Match> find_near(const NeuralMap& map, const Pose& world_from_sensor, const Probe& probe) {
  const KeyframeId nearest = nearest_keyframe(map, world_from_sensor.translation());
  const Candidate candidate{nearest, map.keyframes[nearest].world_from_sensor.inverse() * world_from_sensor,
                            "initial pose"};
  if (candidate.keyframe_from_sensor.translation().norm() > kPlaceRadius * map.voxel_size)
    return std::nullopt;
  return verify(submap(map, keyframes_around(map, nearest)), probe, candidate,
                search_ring(0, map.voxel_size));
}

std::optional<Match> find_anywhere(const NeuralMap& map, const std::vector<KeyframeId>& among,
                                   const PlaceView& view, const Probe& probe) {
  const std::vector<Candidate> candidates =
      polar_candidates(PlaceQuery(view), map, among, kPlacesTried, kLeastSimilarity);
  std::vector<std::optional<Match>> matches(candidates.size());
  tbb::parallel_for(std::size_t{0}, candidates.size(), [&](std::size_t i) {
    matches[i] = verify(submap(map, keyframes_around(map, candidates[i].keyframe)), probe, candidates[i]);
  });
  std::erase_if(matches, [](const auto& match) { return !match || !match->conclusive; });
  if (matches.empty()) return std::nullopt;

  const Match best = *std::ranges::max(matches, {}, [](const auto& match) { return match->agreement.score; });
  const bool ambiguous = std::ranges::any_of(matches, [&](const auto& match) {
    return match->agreement.score > 0.85 * best.agreement.score &&
           !within(world_from_sensor(map, *match), world_from_sensor(map, best), 6 * map.voxel_size,
                   10 * kDegree);
  });
  return ambiguous ? std::nullopt : std::optional(best);
}

}  // namespace cairn
