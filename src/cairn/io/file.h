#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cairn {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kMaxFileBytes = 1024 * kMebibyte;

/// The whole of a file or pipe. Refuses one of more than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = kMaxFileBytes);

/// The same, as a view into `buffer`, which only ever grows: reading many files allocates once.
std::string_view read_file(const std::filesystem::path& path, std::size_t max_bytes, std::string& buffer);

/// Replaces `path` atomically: a reader, or a crash, finds either the old contents or the new.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Files that replace their namesakes in a folder only once all of them are on the disk.
class StagedFiles {
 public:
  /// Creates `folder` and checks that it is writable, so construct this before the work that fills it.
  explicit StagedFiles(std::filesystem::path folder);
  /// Discards whatever was not published.
  ~StagedFiles();
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;

  void write(const std::string& name, std::string_view contents);
  void publish();

 private:
  [[nodiscard]] std::filesystem::path staged_path(const std::string& name) const;

  std::filesystem::path folder_;
  std::vector<std::string> names_;
};

}  // namespace cairn
