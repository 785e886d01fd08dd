#include "cairn/bag/camera_bag.h"

#include "cairn/bag/bag_calibration.h"
#include "cairn/bag/bag_platform.h"
#include "cairn/bag/frame_walk.h"
#include "cairn/bag/image_messages.h"
#include "cairn/bag/partners.h"
#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"
#include "cairn/io/stream_pairing.h"

namespace cairn::bag {
namespace {

// How far into the time that both topics cover a first whole frame is looked for.
constexpr std::size_t kMostFramesTried = 300;

// An image that was read from the bag, and can be decoded on any thread.
struct StoredImage {
  std::string label;
  Bytes bytes;
  ImageMessage message;

  [[nodiscard]] RawImage decode(bool colour) const {
    if (label.empty()) return {};
    return in_file(label, [&] { return decode_image_message(message, colour); });
  }
};

class CameraBag final : public CameraRecording {
 public:
  CameraBag(std::shared_ptr<Bag> bag, const Options& options)
      : bag_(std::move(bag)), tree_(*bag_), colour_(options.dense) {
    std::optional<Calibration> file;
    std::vector<std::string> calibrated;
    if (!options.calib.empty()) {
      file = read_calibration(options.calib);
      for (const CameraCalibration& camera : file->cameras) calibrated.push_back(camera.topic);
    }
    topics_ = choose_cameras(*bag_, options, calibrated);
    const Topic& topic = *topics_.first.topic;
    const char* second_kind = topics_.mode == CameraMode::kStereo ? "right images" : "depth";
    bag_->notes().add(
        fmt::format("images: {} in the frame '{}'", list_topics({&topic}), topics_.first.frame));
    if (paired()) bag_->notes().add(fmt::format("{}: {}", second_kind, list_topics({topics_.second.topic})));
    frames_.emplace(*bag_, topic, options);
    if (paired()) partners_.emplace(second_stream(bag_->notes()), tolerance());

    const auto [first, second] = read_sample();
    const Calibration calibration =
        calibrate_cameras(*bag_, tree_, topics_, std::move(file), first, second, needs_calibration(options));
    builder_.emplace(topics_.mode, calibration, first, second, options, bag_->notes());
    fill_platform(platform(), *bag_, tree_,
                  {topic.name, topics_.first.frame, frames_->times(), builder_->camera_from_imu(),
                   calibration.cameras[0].imu_time_shift},
                  options);
  }

  [[nodiscard]] const Rig& rig() const override { return builder_->rig(); }
  [[nodiscard]] std::size_t size() const override { return frames_->size(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return bag_->notes().lines(); }

  std::optional<PendingFrame> next() override {
    const std::optional<Stamped> item = frames_->next();
    if (!item) return std::nullopt;
    const std::optional<Stamped> partner = partners_ ? partners_->find(*item) : std::nullopt;
    alone_ += partners_ && !partner ? 1 : 0;
    if (alone_ > 0 && frames_->done()) {
      bag_->notes().add(
          fmt::format("images of {} with none of {} within {:g} ms, which are tracked alone: {} of {}",
                      topics_.first.topic->name, topics_.second.topic->name, 1e3 * to_seconds(tolerance()),
                      alone_, size()));
    }
    PendingFrame pending{item->index, item->stamp, {}};
    pending.decode = [this, number = item->index, stamp = item->stamp,
                      second_stamp = (partner ? partner : item)->stamp, first = load(topics_.first, item),
                      second = load(topics_.second, partner)] {
      RawImage first_image = first.decode(colour_);
      RawImage second_image = second.decode(false);
      Frame frame = in_file(first.label,
                            [&] { return builder_->build(std::move(first_image), std::move(second_image)); });
      frame.frame = number;
      frame.stamp = stamp;
      frame.depth_stamp = second_stamp;
      return frame;
    };
    return pending;
  }

 private:
  [[nodiscard]] bool paired() const { return topics_.mode != CameraMode::kMono; }
  [[nodiscard]] Stamp tolerance() const {
    return topics_.mode == CameraMode::kStereo ? kStereoTolerance : kDepthTolerance;
  }

  TopicStream second_stream(Notes& notes) {
    return {*bag_, *topics_.second.topic, notes, topics_.second.topic->name + " image"};
  }

  [[nodiscard]] StoredImage load(const ImageTopic& images, const std::optional<Stamped>& item) const {
    if (!item) return {};
    const std::string label =
        fmt::format("{}: {}, message {}", bag_->name(), images.topic->name, item->index);
    return in_file(label, [&] {
      Opened opened(item->message, *images.topic);
      return StoredImage{label, opened.bytes, read_image(opened.wire, images.topic->type)};
    });
  }

  // The first whole frame that can be read.
  std::pair<RawImage, RawImage> read_sample() {
    Notes unheard;
    TopicStream firsts(*bag_, *topics_.first.topic, unheard);
    const TimeSpan own = frames_->times();
    const TimeSpan other = paired() ? second_stream(unheard).times() : own;
    std::optional<Partners> partners;
    if (paired()) partners.emplace(second_stream(unheard), tolerance());
    std::string failure;
    for (std::size_t tried = 0; tried < kMostFramesTried && own.meets(other);) {
      const std::optional<Stamped> item = firsts.next();
      if (!item) break;
      tried += item->stamp >= other.first ? 1 : 0;
      const std::optional<Stamped> partner = partners && !item->stray ? partners->find(*item) : std::nullopt;
      if (partners && !partner) continue;
      try {
        return {load(topics_.first, item).decode(false), load(topics_.second, partner).decode(false)};
      } catch (const InputError& error) {
        if (failure.empty()) failure = error.what();
      }
    }
    if (!failure.empty()) throw InputError("{}; nor can the frames after it be read", failure);
    throw InputError(
        "{}: no two images are within {:g} ms of each other: {} runs from {:.3f} to {:.3f} s, and {} from "
        "{:.3f} to "
        "{:.3f} s; stamp both by one clock, or use --mode mono",
        bag_->name(), 1e3 * to_seconds(tolerance()), topics_.first.topic->name, to_seconds(own.first),
        to_seconds(own.last), paired() ? topics_.second.topic->name : "", to_seconds(other.first),
        to_seconds(other.last));
  }

  std::shared_ptr<Bag> bag_;
  FrameTree tree_;
  bool colour_;
  CameraTopics topics_;
  std::optional<FrameWalk> frames_;
  std::optional<Partners> partners_;
  std::optional<FrameBuilder> builder_;
  std::size_t alone_ = 0;
};

}  // namespace

std::unique_ptr<CameraRecording> open_camera_bag(std::shared_ptr<Bag> bag, const Options& options) {
  return std::make_unique<CameraBag>(std::move(bag), options);
}

}  // namespace cairn::bag
