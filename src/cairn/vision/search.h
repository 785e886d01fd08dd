#pragma once

#include <vector>

#include "cairn/vision/pose_fit.h"
#include "cairn/vision/view.h"

namespace cairn {

/// A landmark that should be in the image.
struct Prospect {
  LandmarkId landmark;
  Eigen::Vector2f pixel;
  int views = 0;  ///< The keyframes that saw it.
};

/// Those of `landmarks` that a camera would see from about the side that they were seen from, best first.
std::vector<Prospect> predict(const LandmarkMap& map, std::span<const LandmarkId> landmarks, const View& view,
                              const Exposure& exposure);

/// Gives each prospect the keypoint within `radius` pixels that clearly looks most like it.
std::vector<Sighting> match_near(const LandmarkMap& map, std::span<const Prospect> prospects,
                                 const View& view, float radius);

/// The same over the whole image.
std::vector<Sighting> match_anywhere(const LandmarkMap& map, std::span<const LandmarkId> landmarks,
                                     const View& view);

/// How offsets in a look's image appear in a view that has its landmark at `position`.
Eigen::Matrix2f warp_of(const LandmarkMap& map, const Look& look, const Eigen::Vector3d& position,
                        const View& view, const Exposure& exposure);

struct Search {
  std::vector<Sighting> sightings;
  std::vector<LandmarkId> tried;
};

/// Looks for each prospect's patch where it should be, or for its keypoint if it has no patch. Each cell of
/// the image takes only a few, so the work is bounded however often a place was mapped.
Search align_landmarks(const LandmarkMap& map, std::span<const Prospect> prospects, const View& view,
                       const Exposure& exposure);

}  // namespace cairn
