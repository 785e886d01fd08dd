#include "cairn/bag/bag.h"

#include <tuple>

#include "cairn/bag/bag_paths.h"
#include "cairn/bag/chunk_cache.h"
#include "cairn/bag/unpack.h"
#include "cairn/core/text.h"

namespace cairn::bag {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostTopicsListed = 20;
constexpr std::size_t kLongestName = 256;

std::unique_ptr<BagFile> open_file(const fs::path& path, BagContext& context) {
  switch (container_of(path)) {
    case Container::kRos1:
      return open_ros1_file(path, context);
    case Container::kMcap:
      return open_mcap_file(path, context);
    case Container::kSqlite:
      return open_sqlite_file(path, context);
    case Container::kCdr:
      return open_message_file(path);
    case Container::kZstd:
      throw InputError("the whole file is compressed; unpack it with 'zstd -d' first");
    default:
      throw InputError("it does not start as a ROS 1 bag, MCAP or SQLite file does; was it copied whole?");
  }
}

// rosbag2 can compress each message. No CDR message starts as zstd data does.
std::optional<Message> unpacking(std::optional<Message> message, Encoding encoding) {
  if (!message || encoding != Encoding::kCdr) return message;
  message->read = [stored = std::move(message->read)](std::size_t most) {
    Bytes bytes = stored(most);
    if (!bytes.view.starts_with(kZstdMagic)) return bytes;
    return most == kWholeMessage ? unpack_message(bytes.view)
                                 : unpack(Compression::kZstd, stored(kWholeMessage).view, most);
  };
  return message;
}

std::string_view without_slash(std::string_view name) { return name.substr(name.starts_with('/') ? 1 : 0); }

}  // namespace

Type type_named(std::string_view name) {
  if (name == "sensor_msgs/PointCloud2") return Type::kPointCloud;
  if (name.starts_with("livox_") && name.ends_with("/CustomMsg")) return Type::kLivox;
  if (name == "sensor_msgs/Image") return Type::kImage;
  if (name == "sensor_msgs/CompressedImage") return Type::kCompressedImage;
  if (name == "sensor_msgs/CameraInfo") return Type::kCameraInfo;
  if (name == "sensor_msgs/Imu") return Type::kImu;
  if (name == "nav_msgs/Odometry") return Type::kOdometry;
  return name == "tf2_msgs/TFMessage" ? Type::kTransforms : Type::kOther;
}

bool same_topic(std::string_view a, std::string_view b) { return without_slash(a) == without_slash(b); }

std::string printable_name(std::string_view name) {
  std::string printable(name.substr(0, kLongestName));
  std::ranges::replace_if(
      printable, [](char c) { return c < ' ' || c > '~'; }, '?');
  return printable;
}

std::string list_topics(const std::vector<const Topic*>& topics) {
  std::string list;
  for (std::size_t i = 0; i < std::min(topics.size(), kMostTopicsListed); ++i) {
    list += fmt::format("{}{} ({} message{})", i == 0 ? "" : ", ", topics[i]->name, topics[i]->count,
                        topics[i]->count == 1 ? "" : "s");
  }
  return topics.empty() ? "none" : topics.size() > kMostTopicsListed ? list + " and more" : list;
}

Bag::Bag(const fs::path& input) : name_(input) {
  context_.cache = std::make_shared<ChunkCache>();
  const std::vector<fs::path> paths = bag_paths(input);
  if (paths.empty())
    throw InputError("{}: no such bag; give a .bag, .mcap or .db3 file, or their folder", name_);
  open_files(paths);
  notes().add(fmt::format("layout: {}{}", files_[0]->format(),
                          files_.size() > 1 ? fmt::format(" in {} files", files_.size()) : ""));
  merge_channels();
  const fs::path metadata = paths[0].parent_path() / "metadata.yaml";
  if (count_by_metadata(metadata)) return;
  if (std::error_code absent;
      paths[0] != input && files_[0]->format() != "ROS 1 bag" && !fs::exists(metadata, absent)) {
    notes().add("there is no metadata.yaml, as after a crash, so the folder's files are read as they are");
  }
  count_in_files();
}

Bag::Bag(std::string name, std::unique_ptr<BagFile> file) : name_(std::move(name)) {
  files_.push_back(std::move(file));
  merge_channels();
  count_in_files();
}

void Bag::count_in_files() {
  for (std::size_t file = 0; file < files_.size(); ++file) {
    auto counts = files_[file]->counts();
    for (Topic& topic : topics_) {
      if (!topic.channels.contains(file)) continue;
      for (const std::uint32_t id : topic.channels[file]) topic.count += counts[id];
    }
  }
}

// A crash may leave the last of several files with nothing in it.
void Bag::open_files(const std::vector<fs::path>& paths) {
  std::string first_error;
  for (const fs::path& path : paths) {
    try {
      files_.push_back(open_file(path, context_));
    } catch (const InputError& error) {
      const std::string message = fmt::format("{}: {}", path.string(), error.what());
      if (first_error.empty()) first_error = message;
      notes().add("skipped " + message);
    }
  }
  if (files_.empty()) throw InputError("{}", first_error);
}

void Bag::merge_channels() {
  std::map<std::tuple<std::string, std::string, Encoding>, Topic> merged;
  for (std::size_t file = 0; file < files_.size(); ++file) {
    for (const auto& [id, channel] : files_[file]->channels()) {
      std::string type = printable_name(channel.type);
      if (const std::size_t infix = type.find("/msg/"); infix != std::string::npos) type.erase(infix, 4);
      if (type == "tf/tfMessage") type = "tf2_msgs/TFMessage";  // Its older name; a topic may have both.
      merged[{printable_name(channel.topic), type, channel.encoding}].channels[file].push_back(id);
    }
  }
  for (auto& [key, topic] : merged) {
    std::tie(topic.name, topic.type_name, topic.encoding) = key;
    topic.type = topic.encoding == Encoding::kOther ? Type::kOther : type_named(topic.type_name);
    topics_.push_back(std::move(topic));
  }
}

// Believed only if its counts add up to the files' own.
bool Bag::count_by_metadata(const fs::path& path) {
  std::uint64_t total = 0;
  for (const auto& file : files_) {
    const std::optional<std::uint64_t> rows = file->quick_total();
    if (!rows) return false;
    total += *rows;
  }
  auto counts = read_metadata_counts(path);
  if (!counts) return false;
  for (const Topic& topic : topics_) total -= (*counts)[topic.name];
  if (total != 0) return false;
  for (Topic& topic : topics_) topic.count = (*counts)[topic.name];
  return true;
}

std::vector<const Topic*> Bag::topics_of(std::initializer_list<Type> types) const {
  std::vector<const Topic*> found;
  for (const Topic& topic : topics_) {
    if (topic.count > 0 && std::ranges::count(types, topic.type) > 0) found.push_back(&topic);
  }
  return found;
}

const Topic& Bag::named(std::string_view option, std::string_view name,
                        std::initializer_list<Type> types) const {
  const std::vector<const Topic*> fitting = topics_of(types);
  for (const Topic* topic : fitting) {
    if (same_topic(topic->name, name)) return *topic;
  }
  throw InputError("{}: {} is '{}', but the topics that fit are: {}", name_, option, printable_name(name),
                   list_topics(fitting));
}

Cursor Bag::read(const Topic& topic) {
  return [this, &topic, file = topic.channels.begin(), left = topic.count, cursor = Cursor()]() mutable {
    std::optional<Message> message;
    // Stopping at the count saves a database from searching the rest for, say, another /tf_static.
    while (left > 0 && !(cursor && (message = cursor())) && file != topic.channels.end()) {
      cursor = files_[file->first]->read(file->second);
      ++file;
    }
    left -= message ? 1 : 0;
    return unpacking(std::move(message), topic.encoding);
  };
}

std::optional<Message> Bag::last(const Topic& topic) {
  for (auto file = topic.channels.rbegin(); file != topic.channels.rend(); ++file) {
    if (auto message = files_[file->first]->last(file->second))
      return unpacking(std::move(message), topic.encoding);
  }
  return std::nullopt;
}

}  // namespace cairn::bag
