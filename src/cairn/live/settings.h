#pragma once

#include <string>

namespace cairn::live {

/// What a user can set of the part that Cairn plays in ROS 2.
struct Settings {
  std::string prefix = "/cairn";  ///< The namespace of the published topics.
  std::string map_frame = "map";
  std::string odom_frame = "odom";
  bool tf = true;
  std::string qos = "auto";  ///< Of scans and images; or "best-effort" or "reliable".
};

}  // namespace cairn::live
