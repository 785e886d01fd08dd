#pragma once

#include <string>

#include "cairn/bag/source.h"

struct ddsi_sertype;

namespace cairn::net {

struct RawMessage {
  bag::Bytes bytes;          ///< Still in CDR, just as a bag stores it.
  std::uint64_t number = 0;  ///< Its publisher's count of messages; 0 unless it was received.
};

/// A DDS type without a key whose samples are RawMessages.
/// Like ROS 2's own types it is matched by name alone. The topic that is made with it takes it over.
ddsi_sertype* make_raw_type(const std::string& dds_name);

}  // namespace cairn::net
