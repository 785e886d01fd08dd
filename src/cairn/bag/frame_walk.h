#pragma once

#include "cairn/bag/topic_stream.h"
#include "cairn/core/options.h"

namespace cairn::bag {

constexpr std::size_t kMaxFrames = 10'000'000;

/// The messages of the tracked topic that `Options::frames` chooses, less the strays.
class FrameWalk {
 public:
  FrameWalk(Bag& bag, const Topic& topic, const Options& options);

  [[nodiscard]] std::size_t size() const { return frames_.size(); }

  /// Of the whole topic.
  [[nodiscard]] const TimeSpan& times() const { return times_; }

  /// It looks one frame ahead, so that all notes are made by the time that the last frame is given.
  std::optional<Stamped> next();
  [[nodiscard]] bool done() const { return position_ > 0 && !upcoming_; }

 private:
  std::optional<Stamped> find_next();

  TopicStream stream_;
  TimeSpan times_;
  std::vector<std::size_t> frames_;
  std::size_t position_ = 0;
  std::optional<Stamped> upcoming_;
};

}  // namespace cairn::bag
