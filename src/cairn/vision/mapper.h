#pragma once

#include <deque>
#include <memory>

#include "cairn/vision/tracking.h"

namespace cairn {

/// Grows one piece of the map from tracked views.
class Mapper {
 public:
  /// Notes which landmarks a tracked view found, and removes those that are rarely found.
  static void account(LandmarkMap& map, const View& view, const Fix& fix);

  /// Whether the view shows enough that is new, or from far enough away, or much more sharply.
  static bool wants(const LandmarkMap& map, const Camera& camera, const Fix& fix);

  /// Makes the view the newest keyframe, with new landmarks wherever it has none. `velocity` is the camera's.
  void add_keyframe(LandmarkMap& map, std::shared_ptr<const View> view, const Fix& fix,
                    const Twist& velocity);

  /// Bundle adjustment around the newest keyframe.
  static void adjust(LandmarkMap& map);

 private:
  void add_landmarks(LandmarkMap& map, const View& view) const;
  bool add_landmark(LandmarkMap& map, const View& view, int keypoint) const;

  /// The last keyframes' images, newest first, to triangulate with.
  std::deque<std::pair<KeyframeId, std::shared_ptr<const View>>> recent_;
  std::deque<std::shared_ptr<const Pyramid>> coarse_{1};  ///< Newest first; see Look.
};

}  // namespace cairn
