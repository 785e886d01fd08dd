#pragma once

#include <string>

struct ddsi_sertype;

namespace cairn::net {

/// A DDS type without a key whose samples are `bag::Bytes`: messages still in CDR, just as a bag stores them.
/// Like ROS 2's own types it is matched by name alone. The topic that is made with it takes it over.
ddsi_sertype* make_raw_type(const std::string& dds_name);

}  // namespace cairn::net
