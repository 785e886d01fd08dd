#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "cairn/bag/messages.h"

namespace cairn::live {

/// The transforms that other processes have published of late. Thread-safe.
class FrameHistory {
 public:
  /// The way from a frame up to the root of its tree.
  struct Ancestry {
    std::vector<std::string> frames;  ///< From the frame itself to the root.
    Pose root_from_frame = Pose::Identity();
  };

  void add(const bag::Transform& transform);

  /// Between a link's stamps it is interpolated, and beyond them the nearest holds.
  [[nodiscard]] Ancestry ancestry(const std::string& frame, Stamp stamp) const;

 private:
  struct Link {
    std::string parent;
    std::deque<StampedPose> poses;  ///< In order, and never none.
  };

  mutable std::mutex mutex_;
  std::map<std::string, Link> links_;  ///< By child.
};

}  // namespace cairn::live
