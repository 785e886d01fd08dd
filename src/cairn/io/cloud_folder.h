#pragma once

#include <filesystem>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// A recording's scans in order, each with its stamp.
struct CloudFiles {
  std::vector<std::filesystem::path> paths;
  std::vector<Stamp> stamps;
};

/// Lists the scans of a cloud file or folder, at least one, without opening them.
CloudFiles find_cloud_files(const std::filesystem::path& input, Notes& notes);

/// How many scans `find_cloud_files` would list; 0 where it would find none.
std::size_t count_cloud_files(const std::filesystem::path& input);

}  // namespace cairn
