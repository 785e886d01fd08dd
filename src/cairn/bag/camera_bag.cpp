#include "cairn/bag/camera_bag.h"

#include "cairn/bag/bag_platform.h"
#include "cairn/bag/camera_setup.h"
#include "cairn/bag/frame_walk.h"
#include "cairn/io/frame_builder.h"
#include "cairn/io/in_file.h"

namespace cairn::bag {
namespace {

class CameraBag final : public CameraRecording {
 public:
  CameraBag(std::shared_ptr<Bag> bag, const Options& options) : bag_(std::move(bag)), tree_(*bag_) {
    const auto [topics, calibration, first, second] = set_up_cameras(*bag_, tree_, options);
    topics_ = topics;
    const Topic& topic = *topics_.first.topic;
    frames_.emplace(*bag_, topic, options);
    if (topics_.paired()) partners_.emplace(partners_of(*bag_, topics_, bag_->notes()));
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
                      topics_.first.topic->name, topics_.second.topic->name,
                      1e3 * to_seconds(topics_.tolerance()), alone_, size()));
    }
    PendingFrame pending{item->index, item->stamp, {}};
    pending.decode = [this, number = item->index, stamp = item->stamp,
                      second_stamp = (partner ? partner : item)->stamp,
                      first = load_image(*bag_, topics_.first, item),
                      second = load_image(*bag_, topics_.second, partner)] {
      RawImage first_image = first.decode(builder_->keeps_colour());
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
  std::shared_ptr<Bag> bag_;
  FrameTree tree_;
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
