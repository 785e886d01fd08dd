#pragma once

#include "cairn/vision/search.h"

namespace cairn {

/// A view's pose among landmarks, with its evidence.
struct Fix {
  Exposure exposure;
  std::vector<Sighting> sightings{};
  std::vector<LandmarkId> tried{};
  Matrix6d information = Matrix6d::Zero();  ///< See CameraPrior.
  int confirmed = 0;     ///< Sightings that a keypoint's descriptor agrees with, which chance rarely gives.
  double ray_error = 0;  ///< See PoseFit.
  std::optional<CameraPrior> prior{};  ///< If another sensor had a say.

  [[nodiscard]] double share() const {
    return static_cast<double>(sightings.size()) /
           static_cast<double>(std::max<std::size_t>(tried.size(), 1));
  }
  [[nodiscard]] std::vector<LandmarkId> landmarks() const;

  /// Ranks the fixes of one frame.
  [[nodiscard]] double merit() const { return static_cast<double>(sightings.size()) + 2.0 * confirmed; }

  /// Enough to go on from the last frame.
  [[nodiscard]] bool holds() const;

  /// The same from a frame that is long past. A wrong pose finds many faint patches too, but few of all.
  [[nodiscard]] bool holds_from_afar() const;

  /// Enough to look no further.
  [[nodiscard]] bool firm() const;

  /// Enough to know the place by, with no other clue.
  [[nodiscard]] bool recognises() const;
};

/// What is worth looking for near a camera that saw `seen`: all that the most similar keyframes saw.
std::vector<LandmarkId> local_landmarks(const LandmarkMap& map, std::span<const LandmarkId> seen);

/// From a pose that is right to a few pixels: aligns patches and fits the pose to them.
Fix refine(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
           const Exposure& start, const std::optional<CameraPrior>& prior = {});

/// From a pose that is right to `radius`, an angle: matches descriptors first.
Fix track_from(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
               const Exposure& guess, double radius);

/// From no pose, near a keyframe.
Fix track_at(const LandmarkMap& map, KeyframeId keyframe, std::span<const LandmarkId> landmarks,
             const View& view);

}  // namespace cairn
