#pragma once

#include <cstdint>
#include <string_view>

#include "cairn/bag/source.h"

namespace cairn::bag {

enum class Compression : std::uint8_t { kNone, kBz2, kLz4, kZstd, kUnknown };

/// By the name that ROS 1 bags or MCAP give it.
Compression compression_named(std::string_view name);

/// Unpacks at most `most` bytes. Data that is cut short or damaged gives what comes before the fault.
Bytes unpack(Compression compression, std::string_view packed, std::uint64_t most);

constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

/// A message that rosbag2 compressed on its own.
Bytes unpack_message(std::string_view packed);

}  // namespace cairn::bag
