#pragma once

#include <functional>
#include <optional>

#include "cairn/core/frame.h"
#include "cairn/io/frame_source.h"

namespace cairn {

/// A frame that was found but not yet decoded.
struct PendingFrame {
  std::size_t frame = 0;
  Stamp stamp{};

  /// Call it once, on any thread, while the recording lives. A bad image throws InputError.
  std::function<Frame()> decode;
};

/// A stream of camera frames, read one at a time. Not thread-safe.
class CameraRecording : public FrameSource {
 public:
  [[nodiscard]] virtual const Rig& rig() const = 0;

  /// Nothing at the end. Stamps rise, except where the clock jumped back for good. If it throws InputError,
  /// the next call goes on after the bad frame.
  virtual std::optional<PendingFrame> next() = 0;
};

}  // namespace cairn
