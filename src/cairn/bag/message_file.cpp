#include <utility>

#include "cairn/bag/messages.h"

namespace cairn::bag {
namespace {

class MessageFile final : public BagFile {
 public:
  explicit MessageFile(const std::filesystem::path& path) {
    Source file(path);
    const Bytes bytes = file.read(0, file.size());
    try {
      Wire wire(bytes.view, Encoding::kCdr);
      message_ = {read_header(wire).stamp, [bytes](std::size_t /*most*/) { return Bytes(bytes); }};
      read_cloud(wire, Type::kPointCloud);
    } catch (const InputError& error) {
      throw InputError("it starts as a ROS 2 message does, but is no whole PointCloud2: {}", error.what());
    }
  }

  [[nodiscard]] std::string_view format() const override { return "a single ROS 2 message"; }
  [[nodiscard]] const std::map<std::uint32_t, Channel>& channels() const override { return channels_; }
  std::map<std::uint32_t, std::uint64_t> counts() override { return {{0, 1}}; }
  std::optional<Message> last(const ChannelIds& /*ids*/) override { return message_; }

  Cursor read(const ChannelIds& /*ids*/) override {
    return [left = std::optional(message_)]() mutable { return std::exchange(left, std::nullopt); };
  }

 private:
  std::map<std::uint32_t, Channel> channels_{{0, {"points", "sensor_msgs/PointCloud2", Encoding::kCdr}}};
  Message message_;
};

}  // namespace

std::unique_ptr<BagFile> open_message_file(const std::filesystem::path& path) {
  return std::make_unique<MessageFile>(path);
}

}  // namespace cairn::bag
