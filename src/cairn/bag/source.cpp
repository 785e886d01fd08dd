#include "cairn/bag/source.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cairn/core/error.h"

namespace cairn::bag {
namespace {

constexpr std::uint64_t kWindowBytes = 8192;

InputError system_failure() {
  return InputError("cannot read it: {}", std::generic_category().message(errno));
}

}  // namespace

Bytes Bytes::allocate(std::uint64_t size) {
  if (size > kMaxMessageBytes) {
    throw InputError("it declares {} bytes, over the limit of {} MiB for a message or chunk", size,
                     kMaxMessageBytes / kMebibyte);
  }
  const std::shared_ptr<char[]> buffer(new char[size]);
  return {buffer, {buffer.get(), size}};
}

Source::Source(const std::filesystem::path& path) : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw system_failure();
  size_ = static_cast<std::uint64_t>(std::max<off_t>(::lseek(descriptor_, 0, SEEK_END), 0));
}

Source::~Source() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Bytes Source::read(std::uint64_t offset, std::uint64_t size) {
  if (offset >= size_) return {};
  size = std::min(size, size_ - offset);
  if (offset >= window_offset_ && offset + size <= window_offset_ + window_.view.size()) {
    return {window_.buffer, window_.view.substr(offset - window_offset_, size)};
  }
  const Bytes bytes = Bytes::allocate(std::max(size, std::min(kWindowBytes, size_ - offset)));
  for (std::size_t done = 0; done < bytes.view.size();) {
    const ssize_t count = ::pread(descriptor_, bytes.buffer.get() + done, bytes.view.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) throw InputError("the file shrank while it was being read");
    if (count < 0 && errno != EINTR) throw system_failure();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  if (size <= kWindowBytes) {
    window_ = bytes;
    window_offset_ = offset;
  }
  return {bytes.buffer, bytes.view.substr(0, size)};
}

}  // namespace cairn::bag
