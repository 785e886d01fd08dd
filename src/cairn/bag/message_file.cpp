#include <utility>

#include "cairn/bag/messages.h"

namespace cairn::bag {
namespace {

// No two of its channels share a topic and type, so a topic has just one.
class HeldFile final : public BagFile {
 public:
  HeldFile(std::string format, std::vector<HeldChannel> held)
      : format_(std::move(format)), held_(std::move(held)) {
    for (std::uint32_t id = 0; id < held_.size(); ++id) channels_[id] = held_[id].channel;
  }

  [[nodiscard]] std::string_view format() const override { return format_; }
  [[nodiscard]] const std::map<std::uint32_t, Channel>& channels() const override { return channels_; }

  std::map<std::uint32_t, std::uint64_t> counts() override {
    std::map<std::uint32_t, std::uint64_t> counts;
    for (std::uint32_t id = 0; id < held_.size(); ++id) counts[id] = held_[id].messages.size();
    return counts;
  }

  Cursor read(const ChannelIds& ids) override {
    return [this, id = ids.at(0), next = std::size_t{0}]() mutable { return message(id, next++); };
  }

  std::optional<Message> last(const ChannelIds& ids) override {
    return message(ids.at(0), held_[ids.at(0)].messages.size() - 1);
  }

 private:
  [[nodiscard]] std::optional<Message> message(std::uint32_t id, std::size_t index) const {
    if (index >= held_[id].messages.size()) return std::nullopt;
    const auto& held = held_[id].messages[index];
    return Message{held.first, [bytes = held.second](std::size_t /*most*/) { return Bytes(bytes); }};
  }

  std::string format_;
  std::vector<HeldChannel> held_;
  std::map<std::uint32_t, Channel> channels_;
};

}  // namespace

std::unique_ptr<BagFile> hold_messages(std::string format, std::vector<HeldChannel> channels) {
  return std::make_unique<HeldFile>(std::move(format), std::move(channels));
}

std::unique_ptr<BagFile> open_message_file(const std::filesystem::path& path) {
  Source file(path);
  const Bytes bytes = file.read(0, file.size());
  try {
    Wire wire(bytes.view, Encoding::kCdr);
    const Stamp stamp = read_header(wire).stamp;
    read_cloud(wire, Type::kPointCloud);
    return hold_messages("a single ROS 2 message",
                         {{{"points", "sensor_msgs/PointCloud2", Encoding::kCdr}, {{stamp, bytes}}}});
  } catch (const InputError& error) {
    throw InputError("it starts as a ROS 2 message does, but is no whole PointCloud2: {}", error.what());
  }
}

}  // namespace cairn::bag
