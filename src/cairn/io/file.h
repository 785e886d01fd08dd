#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace cairn {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;
constexpr std::size_t kMaxFileBytes = 1024 * kMebibyte;

/// The whole of a file or pipe. Refuses one of more than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = kMaxFileBytes);

/// The same, as a view into `buffer`, which only ever grows: reading many files allocates once.
std::string_view read_file(const std::filesystem::path& path, std::size_t max_bytes, std::string& buffer);

/// Replaces `path` atomically: a reader, or a crash, finds either the old contents or the new.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// A file that is written piece by piece under a hidden name, and replaces `path` only when published.
class StagedFile {
 public:
  /// Creates the folder and the hidden file, so construct this before the work that fills it.
  explicit StagedFile(std::filesystem::path path);
  /// Discards the file unless it was published.
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Writes are not buffered.
  void write_at(std::size_t offset, std::string_view bytes);
  void append(std::string_view bytes) { write_at(size_, bytes); }
  void append(const StagedFile& other);

  /// Ends the writing, and waits until all of it is on the disk.
  void close();
  void publish();

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

/// Files that replace their namesakes in a folder only once all of them are on the disk.
class StagedFiles {
 public:
  /// Creates `folder` and checks that it is writable, so construct this before the work that fills it.
  explicit StagedFiles(const std::filesystem::path& folder);

  void write(const std::string& name, std::string_view contents);
  void publish();

 private:
  std::filesystem::path folder_;
  std::map<std::string, StagedFile> files_;
};

}  // namespace cairn
