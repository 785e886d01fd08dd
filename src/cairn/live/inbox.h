#pragma once

#include <deque>
#include <functional>
#include <map>

#include "cairn/bag/bag.h"
#include "cairn/net/dds.h"

namespace cairn::live {

struct Received {
  Stamp stamp{};  ///< Its header's, or the time of arrival where that is zero or missing.
  bag::Bytes bytes;
  std::size_t missed = 0;  ///< Messages just before it that were lost on the way, or for lack of room.
};

/// The messages of one topic that have come and are not yet used. When it is full, the oldest go.
struct Tray {
  net::TopicName name;
  bag::Type type = bag::Type::kOther;
  std::deque<Received> waiting{};
  std::size_t room = 1;  ///< For messages as large as the last.

  bool unstamped = false;  ///< Some header's stamp was zero.

  [[nodiscard]] bool of_scans() const { return type == bag::Type::kPointCloud || type == bag::Type::kLivox; }
  [[nodiscard]] bool of_images() const {
    return type == bag::Type::kImage || type == bag::Type::kCompressedImage;
  }
  [[nodiscard]] bool of_frames() const { return of_scans() || of_images(); }
  [[nodiscard]] bool of_static_transforms() const { return name.topic.ends_with("tf_static"); }

  void add(net::Delivery delivery, Stamp arrived);
  Received pop();
};

/// Subscribes to topics as they are discovered, and collects their messages.
class Inbox {
 public:
  static constexpr std::size_t kMostTopics = 256;

  /// Judges an empty tray for a topic that is offered.
  using Filter = std::function<bool(const Tray&, const net::Offer&)>;

  /// Unless `reliable`, scans and images are taken as ROS 2's sensor data are.
  Inbox(net::Participant& participant, bool reliable, Filter wanted)
      : participant_(participant), reliable_(reliable), wanted_(std::move(wanted)) {}

  /// Waits at most `patience` for a message, and takes all that there are. True if a publisher is new.
  bool collect(std::chrono::milliseconds patience);

  /// Ends all subscriptions but those to tf and to `kept`, and makes no others.
  void keep_only(const std::vector<Tray*>& kept);

  /// They keep their addresses until `keep_only` ends them.
  [[nodiscard]] std::vector<Tray*> trays();

 private:
  struct Slot {
    Tray tray;
    net::Quality quality{};
    std::unique_ptr<net::Subscription> subscription{};
  };

  bool consider(const net::Offer& offer);

  net::Participant& participant_;
  bool reliable_;
  Filter wanted_;
  std::map<net::TopicName, Slot> slots_;
};

}  // namespace cairn::live
