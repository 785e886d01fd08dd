#include "cairn/io/video_recording.h"

#include <utility>

#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"
#include "cairn/io/stamp_order.h"
#include "cairn/io/video_decoder.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

class VideoRecording final : public CameraRecording {
 public:
  VideoRecording(const fs::path& input, const Options& options)
      : input_(input), count_(count_video_frames(input)), decoder_(input, options.threads) {
    const CameraMode mode = in_file(input, [&] { return choose_camera_mode(options, false, false); });
    frames_ = slice_frames(input, count_, options.frames);
    first_ = in_file(input, [&] { return decoder_.next(); });
    if (!first_) throw InputError("{}: ffmpeg cannot decode it: {}", input.string(), decoder_.complaint());
    notes_.add(fmt::format("layout: video of {} frames", count_));
    notes_.add("frame times: the video's own, from its start");

    const fs::path namesake = fs::path(input).replace_extension(".yaml");
    const std::string given =
        options.calib.empty() && fs::exists(namesake) ? namesake.string() : options.calib;
    builder_.emplace(mode,
                     find_calibration(input, given, {input.parent_path()}, 0, needs_calibration(options)),
                     first_->image, RawImage(), options, notes_);
  }

  [[nodiscard]] const Rig& rig() const override { return builder_->rig(); }
  [[nodiscard]] std::size_t size() const override { return frames_.size(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_.lines(); }

  std::optional<PendingFrame> next() override {
    while (position_ < frames_.size()) {
      const std::size_t number = decoded_++;
      const bool chosen = number == frames_[position_];
      if (chosen) ++position_;
      std::optional<VideoDecoder::Picture> picture =
          first_ ? std::exchange(first_, {}) : in_file(input_, [&] { return decoder_.next(); });
      if (!picture) {
        notes_.add(fmt::format("only {} of the video's {} frames could be decoded", number, count_));
        position_ = frames_.size();
      }
      if (position_ == frames_.size() && !decoder_.complaint().empty()) {
        notes_.add("the video is damaged: " + decoder_.complaint());
      }
      if (!picture || !chosen) continue;
      if (picture->stamp <= last_) {
        notes_.add("frames of the video with a repeated or out-of-order stamp are dropped");
        continue;
      }
      last_ = picture->stamp;
      const auto decode = [this, number,
                           held = std::make_shared<VideoDecoder::Picture>(std::move(*picture))] {
        Frame frame = in_file(input_, [&] { return builder_->build(std::move(held->image), {}); });
        frame.frame = number;
        frame.stamp = frame.depth_stamp = held->stamp;
        return frame;
      };
      return PendingFrame{number, last_, decode};
    }
    return std::nullopt;
  }

 private:
  fs::path input_;
  std::size_t count_;
  VideoDecoder decoder_;
  Notes notes_;
  std::vector<std::size_t> frames_;
  std::optional<VideoDecoder::Picture> first_;
  std::optional<FrameBuilder> builder_;
  std::size_t position_ = 0;
  std::size_t decoded_ = 0;
  Stamp last_ = Stamp::min();
};

}  // namespace

std::unique_ptr<CameraRecording> open_video_recording(const fs::path& input, const Options& options) {
  return std::make_unique<VideoRecording>(input, options);
}

}  // namespace cairn
