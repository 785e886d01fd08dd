#include "cairn/live/frame_history.h"

namespace cairn::live {
namespace {

constexpr std::size_t kMostLinks = 1024;
constexpr std::size_t kMostPosesALink = 512;

Pose pose_at(const std::deque<StampedPose>& poses, Stamp stamp) {
  const auto after = std::ranges::upper_bound(poses, stamp, {}, &StampedPose::stamp);
  if (after == poses.begin()) return after->world_from_sensor;
  const StampedPose& before = *std::prev(after);
  if (after == poses.end()) return before.world_from_sensor;
  return interpolate(before.world_from_sensor, after->world_from_sensor,
                     to_seconds(stamp - before.stamp) / to_seconds(after->stamp - before.stamp));
}

}  // namespace

void FrameHistory::add(const bag::Transform& transform) {
  const std::scoped_lock lock(mutex_);
  if (links_.size() == kMostLinks && !links_.contains(transform.child)) return;
  auto& [parent, poses] = links_[transform.child];
  if (std::exchange(parent, transform.parent) != transform.parent) poses.clear();
  while (!poses.empty() && poses.back().stamp >= transform.stamp) poses.pop_back();  // The clock went back.
  if (poses.size() == kMostPosesALink) poses.pop_front();
  poses.push_back({transform.stamp, transform.parent_from_child});
}

FrameHistory::Ancestry FrameHistory::ancestry(const std::string& frame, Stamp stamp) const {
  const std::scoped_lock lock(mutex_);
  Ancestry way{{frame}};
  for (auto link = links_.find(frame); link != links_.end(); link = links_.find(link->second.parent)) {
    if (std::ranges::count(way.frames, link->second.parent) > 0) break;
    way.frames.push_back(link->second.parent);
    way.root_from_frame = pose_at(link->second.poses, stamp) * way.root_from_frame;
  }
  return way;
}

}  // namespace cairn::live
