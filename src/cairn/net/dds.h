#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "cairn/bag/source.h"

namespace cairn::net {

/// A topic by its ROS names, such as `/points` and `sensor_msgs/PointCloud2`.
struct TopicName {
  std::string topic;
  std::string type;

  bool operator<(const TopicName& other) const {
    return std::tie(topic, type) < std::tie(other.topic, other.type);
  }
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

struct Delivery {
  bag::Bytes bytes;        ///< In CDR.
  std::size_t missed = 0;  ///< What its publisher sent since the last that was delivered.
};

class Subscription {
 public:
  virtual ~Subscription() = default;

  /// The oldest message that waits.
  virtual std::optional<Delivery> take() = 0;
};

/// Thread-safe.
class Publication {
 public:
  virtual ~Publication() = default;

  /// A message that a stalled subscriber leaves no room for is given up.
  virtual void send(std::string_view cdr) = 0;
  [[nodiscard]] virtual bool heard() const = 0;
};

/// A member of a DDS domain that names topics and types as ROS 2 does. It never hears itself, and must
/// outlive its subscriptions and publications.
class Participant {
 public:
  virtual ~Participant() = default;

  /// Those discovered since the last call.
  virtual std::vector<Offer> new_offers() = 0;

  virtual std::unique_ptr<Subscription> subscribe(const TopicName& name, const Quality& quality) = 0;

  /// `type_hash` is by REP 2011. From Iron on, ROS 2 warns of a publisher that has none.
  virtual std::unique_ptr<Publication> advertise(const TopicName& name, const Quality& quality,
                                                 std::string_view type_hash) = 0;

  /// Returns early if any subscription has a message.
  virtual void wait(std::chrono::milliseconds most) = 0;

  /// What Cyclone has warned of since the last call.
  virtual std::vector<std::string> take_warnings() = 0;
};

}  // namespace cairn::net
