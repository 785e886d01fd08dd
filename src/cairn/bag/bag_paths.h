#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cairn::bag {

/// Whether `input` is a bag, a folder of its files or its metadata.yaml, judging by names and first bytes.
bool is_bag(const std::filesystem::path& input);

/// Its files, in numeric order.
std::vector<std::filesystem::path> bag_paths(const std::filesystem::path& input);

enum class Container : std::uint8_t { kNone, kRos1, kMcap, kSqlite, kCdr, kZstd };

/// By the file's first bytes.
Container container_of(const std::filesystem::path& path);

/// The number of messages on each topic, by rosbag2's metadata.yaml; nothing if that cannot be read.
std::optional<std::map<std::string, std::uint64_t>> read_metadata_counts(const std::filesystem::path& path);

}  // namespace cairn::bag
