#include "cairn/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "cairn/core/error.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

class FileHandle {
 public:
  FileHandle(const fs::path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~FileHandle() {
    if (number_ >= 0) ::close(number_);
  }
  FileHandle(const FileHandle&) = delete;
  FileHandle& operator=(const FileHandle&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

InputError read_error(const fs::path& path, int code = errno) {
  return InputError("{}: cannot read it: {}", path.string(), std::generic_category().message(code));
}

InputError write_error(const fs::path& path, int code = errno) {
  return InputError("{}: cannot write it: {}; {}", path.string(), std::generic_category().message(code),
                    code == ENOSPC || code == EDQUOT ? "free some space" : "choose another output");
}

fs::path writable_folder(const fs::path& name) {
  fs::path folder = name.empty() ? "." : name;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw write_error(folder, error.value());
  if (::access(folder.c_str(), W_OK | X_OK) != 0) throw write_error(folder);
  return folder;
}

}  // namespace

std::string_view read_file(const fs::path& path, std::size_t max_bytes, std::string& buffer) {
  const FileHandle file(path, O_RDONLY);
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) throw read_error(path);

  // A pipe reports no size, so only a read of nothing marks the end.
  const auto expected = static_cast<std::size_t>(status.st_size);
  std::size_t size = 0;
  while (std::max(size, expected) <= max_bytes) {
    const std::size_t needed = std::max(size, expected) + 1;
    if (buffer.size() < needed) buffer.resize(needed + needed / 8);
    const ssize_t count = ::read(file.get(), buffer.data() + size, buffer.size() - size);
    if (count == 0) return {buffer.data(), size};
    if (count < 0 && errno != EINTR) throw read_error(path);
    if (count > 0) size += static_cast<std::size_t>(count);
  }
  throw InputError("{}: larger than the limit of {} MiB for this kind of file; is it the right one?",
                   path.string(), max_bytes / kMebibyte);
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  std::string contents;
  contents.resize(read_file(path, max_bytes, contents).size());
  return contents;
}

void write_file(const fs::path& path, std::string_view contents) {
  StagedFile file(path);
  file.append(contents);
  file.publish();
}

StagedFile::StagedFile(fs::path path)
    : path_(std::move(path)),
      hidden_(writable_folder(path_.parent_path()) /
              fmt::format(".{}.{}.tmp", path_.filename().string(), ::getpid())) {
  // Left to `publish`, this would fail after the work, or after other files had been replaced.
  if (std::error_code ignored; fs::is_directory(path_, ignored)) throw write_error(path_, EISDIR);
  descriptor_ = ::open(hidden_.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw write_error(path_);
}

StagedFile::~StagedFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!hidden_.empty()) ::unlink(hidden_.c_str());
}

void StagedFile::write_at(std::size_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw write_error(path_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::size_t>(count);
  }
  size_ = std::max(size_, offset);
}

void StagedFile::append(const StagedFile& other) {
  std::string buffer(kMebibyte, 0);
  for (std::size_t done = 0; done < other.size_;) {
    const ssize_t count = ::pread(other.descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw write_error(path_, count < 0 ? errno : EIO);
    append({buffer.data(), static_cast<std::size_t>(count)});
    done += static_cast<std::size_t>(count);
  }
}

void StagedFile::close() {
  if (descriptor_ < 0) return;
  if (::fsync(descriptor_) != 0) throw write_error(path_);
  ::close(std::exchange(descriptor_, -1));
}

void StagedFile::publish() {
  close();
  if (std::rename(hidden_.c_str(), path_.c_str()) != 0) throw write_error(path_);
  // Makes the rename durable. Some file systems cannot sync a folder, and the file is complete anyway.
  ::fsync(FileHandle(hidden_.parent_path(), O_RDONLY | O_DIRECTORY).get());
  hidden_.clear();
}

StagedFiles::StagedFiles(const fs::path& folder) : folder_(writable_folder(folder)) {}

void StagedFiles::write(const std::string& name, std::string_view contents) {
  files_.erase(name);
  StagedFile& file = files_.try_emplace(name, folder_ / name).first->second;
  file.append(contents);
  file.close();
}

void StagedFiles::publish() {
  for (auto& [name, file] : files_) file.publish();
  files_.clear();
}

}  // namespace cairn
