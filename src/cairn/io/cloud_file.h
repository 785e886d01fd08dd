#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "cairn/io/cloud.h"

namespace cairn {

struct CloudFormat {
  std::string_view ending;
  std::string_view name;
  Cloud (*parse)(std::string_view bytes, std::string& scratch);
};

/// The format that the file's ending stands for, in upper or lower case; null if none.
const CloudFormat* cloud_format(const std::filesystem::path& path);

/// Every known ending, for messages.
std::string cloud_endings();

/// Reads cloud files of any known format, keeping its buffers from one to the next.
class CloudFileReader {
 public:
  /// Given the number of points in a file, it returns a label for each, or none.
  using Labeller = std::function<std::vector<ClassId>(std::size_t)>;

  Scan read(const std::filesystem::path& path, Stamp stamp, Notes& notes, const Labeller& labeller = {});

 private:
  std::string bytes_;
  std::string scratch_;
};

}  // namespace cairn
