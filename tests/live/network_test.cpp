#include "cairn/live/network.h"

#include <gmock/gmock.h>

#include <map>

#include "refusal.h"

namespace cairn::live {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Network network_with(std::map<std::string, std::string> variables) {
  return network_from([&](const char* name) { return variables[name]; });
}

TEST(Network, IsDomainZeroOfTheSubnetWithLargeBuffersUnlessTold) {
  EXPECT_EQ(network_with({}).domain, 0);
  EXPECT_THAT(network_with({}).configuration, AllOf(HasSubstr("SocketReceiveBufferSize"),
                                                    Not(HasSubstr("Multicast")), Not(HasSubstr("Peer"))));
  EXPECT_EQ(network_with({{"ROS_DOMAIN_ID", "232"}}).domain, 232);
}

TEST(Network, LocalhostOnlyOutranksTheRangeAndThePeers) {
  const Network network = network_with({{"ROS_LOCALHOST_ONLY", "1"},
                                        {"ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET"},
                                        {"ROS_STATIC_PEERS", "rover"}});
  EXPECT_THAT(network.configuration,
              AllOf(HasSubstr(R"(Interface address="127.0.0.1")"), Not(HasSubstr("rover"))));
}

TEST(Network, TheLocalRangeHasNoMulticastButItsPeersAndTheUsersFileComesLast) {
  const Network network = network_with({{"ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"},
                                        {"ROS_STATIC_PEERS", "rover; base"},
                                        {"CYCLONEDDS_URI", "file:///own.xml"}});
  EXPECT_THAT(network.configuration,
              AllOf(HasSubstr("<AllowMulticast>false"),
                    HasSubstr(R"("localhost"/><Peer address="rover"/><Peer address="base")"),
                    EndsWith(",file:///own.xml")));
}

TEST(Network, RefusesValuesThatRosWouldNotTake) {
  for (const auto& variable :
       std::vector<std::pair<std::string, std::string>>{{"ROS_DOMAIN_ID", "233"},
                                                        {"ROS_DOMAIN_ID", "lab"},
                                                        {"ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF"},
                                                        {"ROS_AUTOMATIC_DISCOVERY_RANGE", "near"},
                                                        {"ROS_STATIC_PEERS", "rover,base"}}) {
    EXPECT_THAT(refusal([&] { network_with({variable}); }), HasSubstr(variable.first));
  }
}

}  // namespace
}  // namespace cairn::live
