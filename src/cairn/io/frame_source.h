#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cairn/io/platform.h"

namespace cairn {

/// What recordings of scans and of camera frames share.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// The frames chosen by `Options::frames`, dropped ones included. Of pushed ones, those read so far.
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Those of them that came from a live sensor, and were dropped for lack of time or never arrived.
  [[nodiscard]] virtual std::size_t missed() const { return 0; }

  /// Whether a frame that is read long before its use goes stale.
  [[nodiscard]] virtual bool live() const { return false; }

  /// Everything inferred so far. Reading a frame may append to it, but decoding its images does not.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;

  /// Call it when reading gave no frame. If more may come, it sleeps until one has, and returns true.
  virtual bool wait_for_more() { return false; }

  Platform& platform() { return platform_; }

 private:
  Platform platform_;
};

}  // namespace cairn
