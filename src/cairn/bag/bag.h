#pragma once

#include "cairn/bag/bag_file.h"

namespace cairn::bag {

/// The types that are read.
enum class Type : std::uint8_t {
  kPointCloud,
  kLivox,
  kImage,
  kCompressedImage,
  kCameraInfo,
  kImu,
  kOdometry,
  kTransforms,
  kOther,
};

/// By its name as ROS 1 writes it.
Type type_named(std::string_view name);

struct Topic {
  std::string name;
  std::string type_name;  ///< As ROS 1 writes it: `sensor_msgs/Imu`.
  Type type = Type::kOther;
  Encoding encoding = Encoding::kOther;
  std::size_t count = 0;
  std::map<std::size_t, ChannelIds> channels;  ///< In each file that has any.
};

/// A ROS 1 bag, ROS 2 bag or MCAP recording, in one file or several. Not thread-safe.
class Bag {
 public:
  explicit Bag(const std::filesystem::path& input);
  Bag(std::string name, std::unique_ptr<BagFile> file);
  Bag(const Bag&) = delete;
  Bag& operator=(const Bag&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  Notes& notes() { return context_.notes; }

  /// By name.
  [[nodiscard]] const std::vector<Topic>& topics() const { return topics_; }

  /// Those with messages.
  [[nodiscard]] std::vector<const Topic*> topics_of(std::initializer_list<Type> types) const;

  /// The topic that an option names, with or without its first slash. Refuses one that is not of `types`.
  [[nodiscard]] const Topic& named(std::string_view option, std::string_view name,
                                   std::initializer_list<Type> types) const;

  /// Cursors are independent of one another, and valid while the bag lives.
  Cursor read(const Topic& topic);
  std::optional<Message> last(const Topic& topic);

 private:
  void open_files(const std::vector<std::filesystem::path>& paths);
  void merge_channels();
  void count_in_files();
  bool count_by_metadata(const std::filesystem::path& path);

  std::string name_;
  BagContext context_;
  std::vector<std::unique_ptr<BagFile>> files_;
  std::vector<Topic> topics_;
};

/// Names and counts, for a message.
std::string list_topics(const std::vector<const Topic*>& topics);

/// Whether two names of a topic are the same, with or without their first slash.
bool same_topic(std::string_view a, std::string_view b);

/// A name from a file, made safe to print.
std::string printable_name(std::string_view name);

}  // namespace cairn::bag
