#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

constexpr Stamp kStereoTolerance = std::chrono::milliseconds(5);
constexpr Stamp kDepthTolerance = std::chrono::milliseconds(20);

struct StampedStream {
  std::string name;
  std::span<const Stamp> stamps;  ///< In the order recorded, strays and jumps included.
};

/// For each of `first`, the index of the nearest in `second` that is within `tolerance`. Notes how many have
/// none. If none has, it refuses and gives both ranges.
std::vector<std::optional<std::size_t>> pair_by_time(const StampedStream& first, const StampedStream& second,
                                                     Stamp tolerance, Notes& notes);

}  // namespace cairn
