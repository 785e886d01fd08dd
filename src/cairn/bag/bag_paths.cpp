#include "cairn/bag/bag_paths.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>

#include "cairn/bag/unpack.h"
#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/io/cloud_folder.h"
#include "cairn/io/frame_times.h"
#include "cairn/io/image_folder.h"

namespace cairn::bag {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCdrStart("\0\1\0\0", 4);
constexpr std::size_t kMaxMetadataBytes = 4 * kMebibyte;

// In a folder, the first kind that is present makes up the bag.
constexpr std::array<std::array<std::string_view, 2>, 4> kEndings = {
    {{".mcap", ".mcap"}, {".db3", ".db3"}, {".bag", ".bag.active"}, {".mcap.zstd", ".db3.zstd"}}};

bool ends_in(const fs::path& path, const std::array<std::string_view, 2>& endings) {
  const std::string name = lower_case(path.filename().native());
  return !name.starts_with('.') && (name.ends_with(endings[0]) || name.ends_with(endings[1]));
}

std::vector<fs::path> list_bag_files(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    const bool named = std::ranges::any_of(kEndings, [&](const auto& kind) { return ends_in(entry, kind); });
    // 'rosbag reindex' and 'rosbag compress' leave the old file beside the new one, as .orig.bag.
    if (named && entry.is_regular_file(unreadable) &&
        !contains(entry.path().filename().native(), ".orig.bag")) {
      paths.push_back(entry);
    }
  }
  for (const auto& kind : kEndings) {
    if (std::ranges::none_of(paths, [&](const fs::path& path) { return ends_in(path, kind); })) continue;
    std::erase_if(paths, [&](const fs::path& path) { return !ends_in(path, kind); });
  }
  std::ranges::sort(paths, {}, [](const fs::path& path) {
    return std::pair(numeric_key(path.filename().native()), path.native());
  });
  return paths;
}

}  // namespace

Container container_of(const fs::path& path) {
  const Bytes start = Source(path).read(0, 16);
  if (start.view.starts_with("#ROSBAG V")) return Container::kRos1;
  if (start.view.starts_with("\x89MCAP")) return Container::kMcap;
  if (start.view.starts_with("SQLite format 3")) return Container::kSqlite;
  if (start.view.starts_with(kCdrStart)) return Container::kCdr;
  return start.view.starts_with(kZstdMagic) ? Container::kZstd : Container::kNone;
}

std::vector<fs::path> bag_paths(const fs::path& input) {
  std::error_code absent;
  if (fs::is_directory(input, absent)) return list_bag_files(input);
  if (!fs::is_regular_file(input, absent)) return {};
  if (input.filename() == "metadata.yaml") return list_bag_files(fs::absolute(input).parent_path());
  if (std::ranges::any_of(kEndings, [&](const auto& kind) { return ends_in(input, kind); })) return {input};
  try {
    const Container container = container_of(input);
    if (container != Container::kNone && container != Container::kZstd) return {input};
  } catch (const InputError&) {
    return {};  // Whoever opens it next says why that fails.
  }
  return {};
}

bool is_bag(const fs::path& input) {
  if (bag_paths(input).empty()) return false;
  if (std::error_code absent; !fs::is_directory(input, absent)) return true;
  // Scans or images are often extracted into the folder that holds their bag, and are then what is meant.
  try {
    Notes unheard;
    const std::optional<ImageLayout> images = find_image_layout(input, unheard);
    return count_cloud_files(input) < 2 && (!images || images->first.paths.size() < 2);
  } catch (const std::runtime_error&) {
    return true;
  }
}

std::optional<std::map<std::string, std::uint64_t>> read_metadata_counts(const fs::path& path) {
  try {
    const YAML::Node root = YAML::Load(read_file(path, kMaxMetadataBytes));
    std::map<std::string, std::uint64_t> counts;
    for (const YAML::Node& topic : root["rosbag2_bagfile_information"]["topics_with_message_count"]) {
      counts[topic["topic_metadata"]["name"].as<std::string>()] += topic["message_count"].as<std::uint32_t>();
    }
    return counts;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace cairn::bag
