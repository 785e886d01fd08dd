#include "cairn/live/network.h"

#include <cstdlib>
#include <fstream>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn::live {
namespace {

constexpr std::uint32_t kLastDomain = 232;  // The ports of the next would pass 65535.

// Cyclone asks for a buffer of 1 MB by itself, which is less than one scan.
constexpr std::string_view kOwnDefaults =
    R"(<Internal><SocketReceiveBufferSize max="16MiB"/><MaxSampleSize>128MiB</MaxSampleSize></Internal>)";
constexpr std::string_view kLoopback =
    R"(<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>)";
constexpr std::string_view kNoMulticast = "<General><AllowMulticast>false</AllowMulticast></General>";

// Without multicast, processes find each other by trying a row of ports, as long as ROS 2's.
std::string discovery_with(std::string_view hosts) {
  std::string peers;
  for (std::string_view host; !(host = take_word(hosts, "; \t")).empty();) {
    if (host.find_first_of("<>&\"',$") != std::string_view::npos) {
      throw InputError("ROS_STATIC_PEERS holds '{}', which is no host; separate names or addresses with ';'",
                       excerpt(host));
    }
    peers += fmt::format(R"(<Peer address="{}"/>)", host);
  }
  return fmt::format(
      "<Discovery><ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</"
      "MaxAutoParticipantIndex>"
      "{}</Discovery>",
      peers.empty() ? "" : "<Peers>" + peers + "</Peers>");
}

std::string range_settings(const std::string& range, const std::string& peers) {
  if (range.empty() || range == "SUBNET") return discovery_with(peers);
  if (range == "LOCALHOST") return std::string(kNoMulticast) + discovery_with("localhost;" + peers);
  if (range == "SYSTEM_DEFAULT") return {};
  if (range == "OFF") {
    throw InputError(
        "ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so no other process's topics can be found; set it to "
        "LOCALHOST "
        "or SUBNET");
  }
  throw InputError("ROS_AUTOMATIC_DISCOVERY_RANGE is '{}', but must be SUBNET, LOCALHOST or SYSTEM_DEFAULT",
                   excerpt(range));
}

}  // namespace

std::string Network::name() const { return fmt::format("ROS 2 domain {}", domain); }

Network network_from(const std::function<std::string(const char*)>& variable) {
  Network network;
  if (const std::string id = variable("ROS_DOMAIN_ID"); !id.empty()) {
    network.domain = parse_number<std::uint32_t>(id).value_or(kLastDomain + 1);
    if (network.domain > kLastDomain)
      throw InputError("ROS_DOMAIN_ID is '{}', but must be a number from 0 to {}", excerpt(id), kLastDomain);
  }
  const std::string reach =
      variable("ROS_LOCALHOST_ONLY") == "1"
          ? std::string(kLoopback) + discovery_with("127.0.0.1")
          : range_settings(variable("ROS_AUTOMATIC_DISCOVERY_RANGE"), variable("ROS_STATIC_PEERS"));
  network.configuration = fmt::format("<CycloneDDS><Domain>{}{}</Domain></CycloneDDS>,{}", kOwnDefaults,
                                      reach, variable("CYCLONEDDS_URI"));
  return network;
}

Network network_from_environment() {
  return network_from([](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value == nullptr ? "" : value);
  });
}

std::optional<std::size_t> socket_buffer_limit() {
  std::size_t bytes = 0;
  std::ifstream setting("/proc/sys/net/core/rmem_max");
  return setting >> bytes ? std::optional(bytes) : std::nullopt;
}

}  // namespace cairn::live
