#pragma once

#include <deque>
#include <memory>

#include "cairn/vision/two_view.h"

namespace cairn {

/// A view, and its place in the list of all frames.
struct NumberedView {
  std::size_t index;
  std::shared_ptr<const View> view;
};

/// Holds the views that have no pose yet, until some of them can start a piece of map.
class Starter {
 public:
  /// The views that become the first keyframes, with their poses: one if it has depth, or else two.
  using Start = std::vector<std::pair<NumberedView, Pose>>;

  void add(NumberedView view);

  /// A start that ends with the newest view, or nothing yet. With `dense`, a depth image needs no keypoints.
  Start find_start(bool dense);

  /// Oldest first. Only the latest few seconds are kept.
  [[nodiscard]] const std::deque<NumberedView>& waiting() const { return waiting_; }

 private:
  std::deque<NumberedView> waiting_;
  std::size_t reference_ = 0;                  ///< The one that the newest is compared with.
  std::vector<std::vector<RayPair>> earlier_;  ///< Its pairs with the views since.
};

}  // namespace cairn
