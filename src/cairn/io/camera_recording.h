#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cairn/core/frame.h"
#include "cairn/io/platform.h"

namespace cairn {

/// A frame that was found but not yet decoded.
struct PendingFrame {
  std::size_t frame = 0;
  Stamp stamp{};

  /// Call it once, on any thread, while the recording lives. A bad image throws InputError.
  std::function<Frame()> decode;
};

/// A stream of camera frames, read one at a time. Not thread-safe.
class CameraRecording : public OnPlatform {
 public:
  virtual ~CameraRecording() = default;

  [[nodiscard]] virtual const Rig& rig() const = 0;

  /// The frames chosen by `Options::frames`, dropped ones included.
  [[nodiscard]] virtual std::size_t size() const = 0;

  /// Nothing at the end. Stamps rise, except where the clock jumped back for good. If it throws InputError,
  /// the next call goes on after the bad frame.
  virtual std::optional<PendingFrame> next() = 0;

  /// Everything inferred so far. `next` may append to it, but decoding does not.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;
};

}  // namespace cairn
