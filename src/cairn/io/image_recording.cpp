#include "cairn/io/image_recording.h"

#include <utility>

#include "cairn/io/frame_builder.h"
#include "cairn/io/image_file.h"
#include "cairn/io/imu_file.h"
#include "cairn/io/in_file.h"
#include "cairn/io/label_files.h"
#include "cairn/io/label_formats.h"
#include "cairn/io/stamp_order.h"
#include "cairn/io/stream_pairing.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

class ImageRecording final : public CameraRecording {
 public:
  ImageRecording(const fs::path& input, ImageLayout layout, const Options& options, Notes notes)
      : notes_(std::move(notes)), first_(std::move(layout.first)) {
    const CameraMode mode = in_file(input, [&] {
      return choose_camera_mode(options, !layout.depth.paths.empty(), !layout.right.paths.empty());
    });
    const bool stereo = mode == CameraMode::kStereo;
    const char* kind = stereo ? "stereo" : mode == CameraMode::kRgbd ? "RGB-D" : "monocular";
    notes_.add(fmt::format("layout: {} of {} {} frames", layout.name, first_.paths.size(), kind));
    put_in_order(first_, layout.homes, notes_);
    partners_.resize(first_.paths.size());
    if (mode != CameraMode::kMono) {
      second_ = std::move(stereo ? layout.right : layout.depth);
      put_in_order(second_, layout.homes, notes_);
      partners_ = pair_files(first_, second_, stereo ? kStereoTolerance : kDepthTolerance, notes_);
    }
    chosen_ = choose_frames(input, first_.stamps, options.frames, notes_);

    Calibration calibration =
        find_calibration(input, options.calib, layout.homes, layout.first_camera, needs_calibration(options));
    const Stamp imu_time_shift = calibration.cameras.at(0).imu_time_shift;
    const auto [first, second] = read_sample(mode);
    builder_.emplace(mode, std::move(calibration), first, second, options, notes_);
    rig_ = builder_->rig();
    if (mode == CameraMode::kRgbd && options.dense) {
      labels_ = LabelFiles::of_images(first_.paths, layout.labels.paths, options, notes_);
      labels_.check(chosen_.frames, [this](std::size_t number, Notes& heard) { read_labels(number, heard); });
      rig_.labelled = !labels_.empty();
    }
    if (const auto imu = find_imu_file(layout.homes)) {
      add_imu_file(platform(), *imu, {first_.stamps, builder_->camera_from_imu(), imu_time_shift}, options,
                   notes_);
    }
  }

  [[nodiscard]] const Rig& rig() const override { return rig_; }
  [[nodiscard]] std::size_t size() const override { return chosen_.frames.size() + chosen_.dropped; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_.lines(); }

  std::optional<PendingFrame> next() override {
    if (position_ == chosen_.frames.size()) return std::nullopt;
    const std::size_t number = chosen_.frames[position_++];
    return PendingFrame{number, first_.stamps[number],
                        [this, number, labels = read_labels(number, notes_)]() mutable {
                          Frame frame = decode(number);
                          frame.labels = std::move(labels);
                          return frame;
                        }};
  }

 private:
  // Not left to `decode`, which can add no note.
  Image<ClassId> read_labels(std::size_t number, Notes& notes) {
    Image<ClassId> image;
    image.width = rig_.camera.width;
    image.height = rig_.camera.height;
    image.pixels = labels_.read(
        number, [&](const fs::path& path) { return read_label_image(path, image.width, image.height); },
        notes);
    return image.empty() ? Image<ClassId>() : std::move(image);
  }

  [[nodiscard]] std::pair<RawImage, RawImage> read(std::size_t number, bool colour) const {
    RawImage first = read_image(first_.paths[number], colour);
    return {std::move(first),
            partners_[number] ? read_image(second_.paths[*partners_[number]], false) : RawImage()};
  }

  // The first whole frame that can be read. If there is none, the first failure is the refusal.
  [[nodiscard]] std::pair<RawImage, RawImage> read_sample(CameraMode mode) const {
    std::optional<InputError> failure;
    for (std::size_t number = 0; number < partners_.size(); ++number) {
      if (mode != CameraMode::kMono && !partners_[number]) continue;
      try {
        auto images = read(number, false);
        if (mode == CameraMode::kRgbd) {
          in_file(second_.paths[*partners_[number]], [&] { return to_depth(images.second, 1); });
        }
        return images;
      } catch (const InputError& error) {
        if (!failure) failure = error;
      }
    }
    throw InputError("{}; no other frame can be read either", failure->what());
  }

  [[nodiscard]] Frame decode(std::size_t number) const {
    auto images = read(number, builder_->keeps_colour());
    Frame frame = in_file(first_.paths[number],
                          [&] { return builder_->build(std::move(images.first), std::move(images.second)); });
    frame.frame = number;
    frame.stamp = first_.stamps[number];
    const bool timed = partners_[number] && first_.own_clock && second_.own_clock;
    frame.depth_stamp = timed ? second_.stamps[*partners_[number]] : frame.stamp;
    return frame;
  }

  Notes notes_;
  ImageFiles first_;
  ImageFiles second_;
  std::vector<std::optional<std::size_t>> partners_;
  ChosenFrames chosen_;
  std::optional<FrameBuilder> builder_;
  Rig rig_;
  LabelFiles labels_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<CameraRecording> open_image_recording(const fs::path& input, ImageLayout layout,
                                                      const Options& options, Notes notes) {
  return std::make_unique<ImageRecording>(input, std::move(layout), options, std::move(notes));
}

}  // namespace cairn
