#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cairn/core/time.h"
#include "cairn/io/child_process.h"
#include "cairn/io/raw_image.h"

namespace cairn {

/// Whether the ending is that of a video, in upper or lower case.
bool is_video_file(const std::filesystem::path& path);

/// The frames that a video holds, counted without decoding them. Refuses one with none.
std::size_t count_video_frames(const std::filesystem::path& path);

/// Grey frames from an `ffmpeg` child process, upright, and none repeated or left out to keep a steady rate.
class VideoDecoder {
 public:
  struct Picture {
    RawImage image;
    Stamp stamp{};  ///< From the start of the file.
  };

  VideoDecoder(const std::filesystem::path& path, int threads);

  std::optional<Picture> next();

  /// ffmpeg's first complaint so far, if any.
  [[nodiscard]] std::string complaint() const;

 private:
  std::unique_ptr<ChildProcess> ffmpeg_;
  std::string times_;
};

}  // namespace cairn
