#include "cairn/bag/frame_walk.h"

#include <utility>

#include "cairn/core/frame_slice.h"

namespace cairn::bag {

FrameWalk::FrameWalk(Bag& bag, const Topic& topic, const Options& options)
    : stream_(bag, topic, bag.notes()), times_(stream_.times()) {
  if (topic.count > kMaxFrames) {
    throw InputError("{}: {} has {} messages, over the limit of {}; split the bag", bag.name(), topic.name,
                     topic.count, kMaxFrames);
  }
  frames_ = FrameSlice(options.frames).choose(topic.count);
  if (frames_.empty()) {
    throw InputError("{}: frames {} chooses none of its {} frames, which count from 0", bag.name(),
                     options.frames, topic.count);
  }
}

std::optional<Stamped> FrameWalk::next() {
  if (position_ == 0) upcoming_ = find_next();
  return upcoming_ ? std::exchange(upcoming_, find_next()) : std::nullopt;
}

std::optional<Stamped> FrameWalk::find_next() {
  while (position_ < frames_.size()) {
    std::optional<Stamped> item = stream_.next();
    if (!item) break;
    if (item->index != frames_[position_]) continue;
    ++position_;
    if (!item->stray) return item;
  }
  stream_.finish();
  return std::nullopt;
}

}  // namespace cairn::bag
