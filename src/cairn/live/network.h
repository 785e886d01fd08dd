#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace cairn::live {

/// The socket buffer that a stream of scans or images needs.
constexpr std::size_t kEnoughSocketBytes = 4 << 20;

/// Where to look for ROS 2, and how.
struct Network {
  std::uint32_t domain = 0;
  std::string configuration{};  ///< Cyclone's; later parts overrule earlier ones.

  [[nodiscard]] std::string name() const;
};

/// Reads ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE, ROS_STATIC_PEERS and
/// CYCLONEDDS_URI through `variable`, which gives empty text for one that is not set.
Network network_from(const std::function<std::string(const char*)>& variable);
Network network_from_environment();

/// The largest receive buffer that the kernel grants a socket, in bytes, if it says.
std::optional<std::size_t> socket_buffer_limit();

}  // namespace cairn::live
