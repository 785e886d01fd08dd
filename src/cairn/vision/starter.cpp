#include "cairn/vision/starter.h"

#include "cairn/vision/ranging.h"

namespace cairn {
namespace {

constexpr std::size_t kMostWaiting = 90;
constexpr std::size_t kFewestPairs = 70;
constexpr int kFewestRanges = 30;

bool has_ranges(const View& view) {
  int count = 0;
  for (Measurement measurement : view.measurements) {
    add_range(view, Twist::Zero(), 0, std::nullopt, measurement);
    if (measurement.inverse_depth * measurement.depth_weight > 5 && ++count == kFewestRanges) return true;
  }
  return false;
}

bool has_surface(const DepthImage& depth) {
  return 10 * std::ranges::count_if(depth.pixels, [](float metres) { return metres > 0; }) >
         std::ssize(depth.pixels);
}

}  // namespace

void Starter::add(NumberedView view) {
  waiting_.push_back(std::move(view));
  if (waiting_.size() <= kMostWaiting) return;
  // The reference stays, however slowly the camera moves.
  waiting_.erase(waiting_.begin() + (reference_ == 0 ? 1 : 0));
  if (reference_ > 0) --reference_;
}

Starter::Start Starter::find_start(bool dense) {
  const NumberedView& newest = waiting_.back();
  if (newest.view->rig.mode != CameraMode::kMono)
    return has_ranges(*newest.view) || (dense && has_surface(newest.view->frame.depth))
               ? Start{{newest, Pose::Identity()}}
               : Start{};
  if (reference_ + 1 == waiting_.size()) return {};

  std::vector<RayPair> pairs = pair_views(*waiting_[reference_].view, *newest.view);
  const std::vector<Pose> poses = relative_poses(pairs, earlier_);
  // Views that wait are tracked afterwards, so waiting for more than a plane to show costs few poses.
  if (poses.size() == 1 || (!poses.empty() && waiting_.size() > kMostWaiting / 2))
    return {{waiting_[reference_], Pose::Identity()}, {newest, poses.front()}};
  if (pairs.size() < kFewestPairs) {
    reference_ = (reference_ + waiting_.size()) / 2;
    earlier_.clear();
    return {};
  }
  earlier_.push_back(std::move(pairs));
  if (earlier_.size() > kMostWaiting) earlier_.erase(earlier_.begin());
  return {};
}

}  // namespace cairn
