#pragma once

#include "cairn/bag/topic_stream.h"

namespace cairn::bag {

/// Finds the right or depth image for each frame in turn, holding only the two on either side of it.
class Partners {
 public:
  Partners(TopicStream stream, Stamp tolerance) : stream_(std::move(stream)), tolerance_(tolerance) {
    advance();
  }

  /// The nearest by stamp, if it is within the tolerance.
  std::optional<Stamped> find(const Stamped& frame) {
    while (after_ &&
           (after_->jumps == frame.jumps ? after_->stamp <= frame.stamp : after_->jumps < frame.jumps)) {
      advance();
    }
    const auto gap = [&](const std::optional<Stamped>& item) {
      return item && item->jumps == frame.jumps ? std::chrono::abs(item->stamp - frame.stamp) : Stamp::max();
    };
    const std::optional<Stamped>& nearest = gap(after_) < gap(before_) ? after_ : before_;
    return gap(nearest) <= tolerance_ ? nearest : std::nullopt;
  }

 private:
  void advance() {
    before_ = std::move(after_);
    do {
      after_ = stream_.next();
    } while (after_ && after_->stray);
  }

  TopicStream stream_;
  Stamp tolerance_;
  std::optional<Stamped> before_;
  std::optional<Stamped> after_;
};

}  // namespace cairn::bag
