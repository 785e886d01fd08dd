#pragma once

#include <optional>
#include <vector>

#include "cairn/vision/landmark_map.h"

namespace cairn {

/// A landmark in an image.
struct Sighting {
  LandmarkId landmark;
  Measurement measurement;
  int keypoint = -1;  ///< The one that lies on it, if any.
};

/// What another sensor knows of a camera's pose.
struct CameraPrior {
  Pose camera_from_world;
  Matrix6d information;  ///< Of the error e in exp(e) * camera_from_world.
};

struct PoseFit {
  Exposure exposure;
  std::vector<Sighting> inliers{};
  Matrix6d information = Matrix6d::Zero();  ///< As a prior's.
  double ray_error = 0;                     ///< The inliers' median.
};

/// Robust Gauss-Newton on reprojection errors. At `start`, right sightings may be `slack` standard deviations
/// out. Landmarks whose range is uncertain count only across that direction. With a rolling shutter it also
/// refines the turn of the sweep.
PoseFit fit_pose(const LandmarkMap& map, std::span<const Sighting> sightings, const Exposure& start,
                 double slack, const std::optional<CameraPrior>& prior = {});

/// The same with no start, by RANSAC on three points. Most sightings may be wrong.
std::optional<PoseFit> find_pose(const LandmarkMap& map, std::span<const Sighting> sightings);

}  // namespace cairn
