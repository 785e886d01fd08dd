#pragma once

#include <optional>

#include "cairn/loops/candidates.h"
#include "cairn/map/registration.h"

namespace cairn {

/// A scan to be placed in an old map. If it still has point times, its motion is found along with its pose.
struct Probe {
  Scan tracking;
  Scan mapping;
  Eigen::Matrix3f facing;  ///< As in Agreement, on the map that its own recording made.

  [[nodiscard]] PosePrior prior(const Pose& guess) const;
};

/// A candidate that the map bears out.
struct Match {
  Candidate place;  ///< With the registered pose.
  Matrix6d covariance;
  Agreement agreement;
  bool conclusive = false;  ///< It stands even with no guess to back it up.
};

Pose world_from_sensor(const NeuralMap& map, const Match& match);

/// In the main piece.
KeyframeId nearest_keyframe(const NeuralMap& map, const Eigen::Vector3d& position);

/// The keyframes whose points make up the place around `centre`, nearest first. They are found along the
/// graph's edges, so a pass that has drifted and is not yet tied in is never mixed with it.
std::vector<KeyframeId> keyframes_around(const NeuralMap& map, KeyframeId centre);

/// The points of `keyframes`, in the frame of the first.
NeuralField submap(const NeuralMap& map, const std::vector<KeyframeId>& keyframes);

/// Registers the probe to `field`, which is in the candidate keyframe's frame, and judges overlap, residuals,
/// conflict with free space, and degeneracy. `offsets` are errors of the guess to try as well.
std::optional<Match> verify(const NeuralField& field, const Probe& probe, const Candidate& candidate,
                            const std::vector<Twist>& offsets = {});

/// Finds the probe within a few metres and about 30 degrees of a guess.
std::optional<Match> find_near(const NeuralMap& map, const Pose& world_from_sensor, const Probe& probe);

/// Finds the probe among the keyframes with no guess. Nothing is returned if two different places fit alike.
std::optional<Match> find_anywhere(const NeuralMap& map, const std::vector<KeyframeId>& among,
                                   const PlaceView& view, const Probe& probe);

}  // namespace cairn
