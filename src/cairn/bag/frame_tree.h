#pragma once

#include "cairn/bag/messages.h"

namespace cairn::bag {

/// The transforms of a bag that do not change: those of /tf_static, and those that stay the same over the
/// first seconds of /tf, where ROS 1's first tf published them. It reads no further than a question needs.
class FrameTree {
 public:
  explicit FrameTree(Bag& bag);

  /// Nothing unless fixed transforms connect the two.
  std::optional<Pose> find(const std::string& a, const std::string& b);

  /// `a_from_b`, or a refusal that lists the frames that are fixed to `a`.
  Pose require(const std::string& a, const std::string& b);

 private:
  struct Link {
    std::string parent;
    Pose parent_from_child;
    bool moves = false;
  };

  bool read_more();
  void add(const Message& message, const Topic& topic);
  [[nodiscard]] std::pair<std::string, Pose> root_of(std::string frame) const;

  Bag& bag_;
  std::vector<const Topic*> unread_;
  const Topic* reading_ = nullptr;
  Cursor cursor_;
  std::size_t messages_ = 0;
  std::map<std::string, Link> links_;  ///< By child.
};

}  // namespace cairn::bag
