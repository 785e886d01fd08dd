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

  /// The frames chosen by `Options::frames`, dropped ones included. 0 until the end, if they are pushed.
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Everything inferred so far. Reading a frame may append to it, but decoding its images does not.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;

  /// Call it when reading gave no frame. If more may come, it sleeps until one has, and returns true.
  virtual bool wait_for_more() { return false; }

  Platform& platform() { return platform_; }

 private:
  Platform platform_;
};

}  // namespace cairn
