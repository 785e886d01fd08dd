#include "cairn/bag/lidar_bag.h"

#include "cairn/bag/bag_platform.h"
#include "cairn/bag/frame_walk.h"

namespace cairn::bag {
namespace {

class LidarBag final : public Recording {
 public:
  LidarBag(std::shared_ptr<Bag> bag, const Topic& topic, const Options& options)
      : bag_(std::move(bag)), topic_(topic), tree_(*bag_), frames_(*bag_, topic, options) {
    const std::string frame = frame_of(*bag_, topic);
    bag_->notes().add(fmt::format("scans: {} in the frame '{}'", list_topics({&topic}), frame));
    fill_platform(platform(), *bag_, tree_, {topic.name, frame, frames_.times()}, options);
  }

  [[nodiscard]] std::size_t size() const override { return frames_.size(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return bag_->notes().lines(); }

  std::optional<Scan> next() override {
    const std::optional<Stamped> item = frames_.next();
    if (!item) return std::nullopt;
    try {
      Opened opened(item->message, topic_);
      Scan scan = decode_cloud(read_cloud(opened.wire, topic_.type), item->stamp, bag_->notes());
      scan.frame = item->index;
      return scan;
    } catch (const InputError& error) {
      throw InputError("{}: {}, message {}: {}", bag_->name(), topic_.name, item->index, error.what());
    }
  }

 private:
  std::shared_ptr<Bag> bag_;
  const Topic& topic_;
  FrameTree tree_;
  FrameWalk frames_;
};

}  // namespace

std::unique_ptr<Recording> open_lidar_bag(std::shared_ptr<Bag> bag, const Topic& topic,
                                          const Options& options) {
  return std::make_unique<LidarBag>(std::move(bag), topic, options);
}

}  // namespace cairn::bag
