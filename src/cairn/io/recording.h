#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <variant>

#include "cairn/core/options.h"
#include "cairn/core/scan.h"
#include "cairn/io/camera_recording.h"
#include "cairn/io/frame_source.h"

namespace cairn {

/// A stream of scans, read one at a time. Not thread-safe.
class Recording : public FrameSource {
 public:
  /// The next scan, which may have no points; nothing at the end. Stamps rise, except where the clock jumped
  /// back for good. A bad file throws InputError, and the next call goes on after it.
  virtual std::optional<Scan> next() = 0;

  /// Whether some of its scans come with labels.
  [[nodiscard]] virtual bool labelled() const { return false; }
};

/// Finds the layout and times of the file or folder `input`; see docs/inputs.md.
std::unique_ptr<Recording> open_recording(const std::filesystem::path& input, const Options& options);

using AnyRecording = std::variant<std::unique_ptr<Recording>, std::unique_ptr<CameraRecording>>;

/// Opens the sensor that `Options::mode` names: if `auto`, LiDAR, RGB-D, stereo or one camera, whichever
/// `input` has first. See docs/camera-inputs.md.
AnyRecording open_any_recording(const std::filesystem::path& input, const Options& options);

}  // namespace cairn
