#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cairn/bag/source.h"
#include "cairn/live/network.h"

namespace cairn::live {

/// A topic by its ROS names, such as `/points` and `sensor_msgs/PointCloud2`.
struct TopicName {
  std::string topic;
  std::string type;

  auto operator<=>(const TopicName&) const = default;
};

/// ROS 2's quality of service. The defaults are its profile for sensor data.
struct Quality {
  bool reliable = false;
  bool latched = false;  ///< Transient local: a late subscriber gets the last messages.
  int depth = 5;
};

/// What some other process publishes. The depth is not known.
struct Offer {
  TopicName name;
  Quality quality;
};

/// A handle of Cyclone's, which is deleted with all that was made from it.
class Entity {
 public:
  Entity() = default;
  explicit Entity(std::int32_t handle) : handle_(handle) {}
  Entity(Entity&& other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
  Entity& operator=(Entity&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Entity();

  [[nodiscard]] std::int32_t get() const { return handle_; }

 private:
  std::int32_t handle_ = 0;
};

struct Subscription {
  Entity reader;

  /// The oldest message that waits, in CDR.
  [[nodiscard]] std::optional<bag::Bytes> take() const;
};

/// Thread-safe.
struct Publication {
  Entity writer;

  /// A message that a stalled subscriber leaves no room for is given up.
  void send(std::string_view cdr) const;
  [[nodiscard]] bool heard() const;
};

/// A member of a DDS domain that names topics and types as ROS 2 does. It never hears itself, and must
/// outlive its subscriptions and publications.
class Participant {
 public:
  /// Throws InputError if Cyclone refuses the configuration.
  explicit Participant(const Network& network);

  /// Those discovered since the last call.
  std::vector<Offer> new_offers();

  Subscription subscribe(const TopicName& name, const Quality& quality);

  /// `type_hash` is by REP 2011. From Iron on, ROS 2 warns of a publisher that has none.
  Publication advertise(const TopicName& name, const Quality& quality, std::string_view type_hash);

  /// Returns early if any subscription has a message.
  void wait(std::chrono::milliseconds most) const;

  /// What Cyclone has warned of since the last call.
  static std::vector<std::string> take_warnings();

 private:
  std::int32_t open_topic(const TopicName& name);

  Entity domain_;
  Entity participant_;
  std::int32_t offers_ = 0;
  std::int32_t waitset_ = 0;
};

}  // namespace cairn::live
