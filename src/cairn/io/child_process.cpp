#include "cairn/io/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "cairn/core/text.h"

namespace cairn {
namespace {

constexpr int kSideDescriptor = 3;
constexpr int kPipeBytes = 1 << 20;

// Moves a descriptor above those that the child is given, so that giving one cannot overwrite another.
std::FILE* adopt(int descriptor, const char* mode) {
  const int moved = descriptor < 0 ? -1 : ::fcntl(descriptor, F_DUPFD_CLOEXEC, kSideDescriptor + 1);
  std::FILE* file = moved < 0 ? nullptr : ::fdopen(moved, mode);
  const int error = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (file == nullptr) throw std::system_error(error, std::generic_category());
  return file;
}

std::string read_from(std::FILE* file, off_t offset) {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(::pread(::fileno(file), text.data(), text.size(), offset), 0));
  return text;
}

// Repeats a read that a signal broke off.
bool interrupted(std::FILE* file) {
  const bool again = std::ferror(file) != 0 && errno == EINTR;
  if (again) std::clearerr(file);
  return again;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> arguments)
    : errors_(adopt(::memfd_create("errors", MFD_CLOEXEC), "r")),
      side_(adopt(::memfd_create("side", MFD_CLOEXEC), "r")) {
  std::array<int, 2> ends = {-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  ::fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  output_.reset(adopt(ends[0], "r"));
  const File write_end(adopt(ends[1], "w"));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ::fileno(write_end.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ::fileno(errors_.get()), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ::fileno(side_.get()), kSideDescriptor);
  // In a group of its own, Ctrl-C reaches only this process, which may still want frames.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  const int error = ::posix_spawnp(&id_, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

ChildProcess::~ChildProcess() {
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
}

bool ChildProcess::read(std::span<std::uint8_t> bytes) {
  do {
    bytes = bytes.subspan(std::fread(bytes.data(), 1, bytes.size(), output_.get()));
  } while (!bytes.empty() && interrupted(output_.get()));
  return bytes.empty();
}

std::optional<std::string> ChildProcess::read_line() {
  std::string line;
  for (std::uint8_t byte = 0; line.size() < 4096; line += static_cast<char>(byte)) {
    if (!read({&byte, 1})) return std::nullopt;
    if (byte == '\n') break;
  }
  return line;
}

std::string ChildProcess::take_side_output() {
  std::string text;
  for (std::string piece; !(piece = read_from(side_.get(), side_taken_)).empty(); text += piece) {
    side_taken_ += std::ssize(piece);
  }
  return text;
}

std::string ChildProcess::first_error() const {
  const std::string text = read_from(errors_.get(), 0);
  std::string_view rest = text;
  return std::string(take_line(rest));
}

}  // namespace cairn
