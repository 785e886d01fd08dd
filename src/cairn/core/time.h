#pragma once

#include <chrono>

namespace cairn {

/// Nanoseconds since the recording's epoch, which is UTC where the recording has one.
using Stamp = std::chrono::nanoseconds;

inline double to_seconds(Stamp span) { return std::chrono::duration<double>(span).count(); }

inline Stamp from_seconds(double seconds) {
  return std::chrono::round<Stamp>(std::chrono::duration<double>(seconds));
}

}  // namespace cairn
