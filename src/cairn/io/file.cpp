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

class Descriptor {
 public:
  Descriptor(const fs::path& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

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

}  // namespace

std::string_view read_file(const fs::path& path, std::size_t max_bytes, std::string& buffer) {
  const Descriptor file(path, O_RDONLY);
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
  StagedFiles files(path.parent_path());
  files.write(path.filename(), contents);
  files.publish();
}

StagedFiles::StagedFiles(fs::path folder) : folder_(folder.empty() ? "." : std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) throw write_error(folder_, error.value());
  if (::access(folder_.c_str(), W_OK | X_OK) != 0) throw write_error(folder_);
}

StagedFiles::~StagedFiles() {
  for (const std::string& name : names_) ::unlink(staged_path(name).c_str());
}

void StagedFiles::write(const std::string& name, std::string_view contents) {
  const fs::path target = folder_ / name;
  // Left to `publish`, this would fail after other files had been replaced.
  if (std::error_code ignored; fs::is_directory(target, ignored)) throw write_error(target, EISDIR);
  if (std::ranges::count(names_, name) == 0) names_.push_back(name);

  const Descriptor file(staged_path(name), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (file.get() < 0) throw write_error(target);
  while (!contents.empty()) {
    const ssize_t count = ::write(file.get(), contents.data(), contents.size());
    if (count < 0 && errno != EINTR) throw write_error(target);
    if (count > 0) contents.remove_prefix(static_cast<std::size_t>(count));
  }
  if (::fsync(file.get()) != 0) throw write_error(target);
}

void StagedFiles::publish() {
  for (const std::string& name : names_) {
    const fs::path target = folder_ / name;
    if (std::rename(staged_path(name).c_str(), target.c_str()) != 0) throw write_error(target);
  }
  names_.clear();
  // Makes the renames durable. Some file systems cannot sync a folder, and the files are complete anyway.
  ::fsync(Descriptor(folder_, O_RDONLY | O_DIRECTORY).get());
}

fs::path StagedFiles::staged_path(const std::string& name) const {
  return folder_ / fmt::format(".{}.{}.tmp", name, ::getpid());
}

}  // namespace cairn
