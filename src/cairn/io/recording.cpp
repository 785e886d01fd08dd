#include "cairn/io/recording.h"

#include "cairn/core/error.h"
#include "cairn/core/frame_slice.h"
#include "cairn/io/cloud_file.h"
#include "cairn/io/cloud_folder.h"
#include "cairn/io/stamp_order.h"

namespace cairn {
namespace {

// A recording with one file a scan.
class FileRecording final : public Recording {
 public:
  FileRecording(const std::filesystem::path& input, const Options& options) {
    files_ = find_cloud_files(input, notes_);
    const std::size_t count = files_.paths.size();
    const std::vector<bool> stray = find_stray_stamps(files_.stamps, notes_);
    frames_ = FrameSlice(options.frames).choose(count);
    if (frames_.empty()) {
      throw InputError("{}: frames {} chooses none of its {} frames, which count from 0", input.string(),
                       options.frames, count);
    }
    dropped_ = std::erase_if(frames_, [&](std::size_t frame) { return stray[frame]; });
  }

  [[nodiscard]] std::size_t size() const override { return frames_.size() + dropped_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_.lines(); }
  [[nodiscard]] std::size_t dropped() const override { return dropped_; }

  std::optional<Scan> next() override {
    if (position_ == frames_.size()) return std::nullopt;
    const std::size_t frame = frames_[position_++];
    Scan scan = reader_.read(files_.paths[frame], files_.stamps[frame], notes_);
    scan.frame = frame;
    return scan;
  }

 private:
  Notes notes_;
  CloudFiles files_;
  CloudFileReader reader_;
  std::vector<std::size_t> frames_;
  std::size_t position_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace

std::unique_ptr<Recording> open_recording(const std::filesystem::path& input, const Options& options) {
  try {
    return std::make_unique<FileRecording>(input, options);
  } catch (const std::filesystem::filesystem_error& error) {
    throw InputError("{}: cannot read it: {}", (error.path1().empty() ? input : error.path1()).string(),
                     error.code().message());
  }
}

}  // namespace cairn
