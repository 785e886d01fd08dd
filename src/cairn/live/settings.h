#pragma once

#include <string>

namespace cairn::live {

/// What a user can set of the part that Cairn plays in ROS 2.
struct Settings {
  std::string prefix = "/cairn";  ///< The namespace of the published topics.
  std::string map_frame = "map";
  std::string odom_frame = "odom";
  bool tf = true;
  bool reliable = false;  ///< Subscribe so to scans and images, where their publisher offers it.
};

}  // namespace cairn::live
