#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cairn/bag/source.h"
#include "cairn/bag/wire.h"
#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn::bag {

constexpr std::size_t kMaxChannels = 65536;
constexpr std::size_t kWholeMessage = std::numeric_limits<std::size_t>::max();

/// Held within 4.6e9 s of 0, so that the difference of two stamps cannot overflow.
inline Stamp bounded_stamp(std::int64_t nanoseconds) {
  constexpr std::int64_t kMost = 4'600'000'000'000'000'000;
  return Stamp(std::clamp(nanoseconds, -kMost, kMost));
}

/// A message that was found but not yet read.
struct Message {
  Stamp recorded{};

  /// Its first bytes, up to the number given. Only while its bag lives, and on one thread at a time.
  std::function<Bytes(std::size_t)> read;
};

/// Gives one message after another, in the order of their record times, and then nothing.
using Cursor = std::function<std::optional<Message>()>;

using ChannelIds = std::vector<std::uint32_t>;

/// One publisher's messages on a topic.
struct Channel {
  std::string topic;
  std::string type;
  Encoding encoding = Encoding::kOther;
};

/// One file of a bag. Damage past its start is noted and skipped, never thrown.
class BagFile {
 public:
  virtual ~BagFile() = default;

  [[nodiscard]] virtual std::string_view format() const = 0;
  [[nodiscard]] virtual const std::map<std::uint32_t, Channel>& channels() const = 0;

  /// Messages by channel. A database has to look at every row for this.
  virtual std::map<std::uint32_t, std::uint64_t> counts() = 0;

  /// The number of all messages, only where that is much quicker than `counts`.
  virtual std::optional<std::uint64_t> quick_total() { return std::nullopt; }

  virtual Cursor read(const ChannelIds& ids) = 0;
  virtual std::optional<Message> last(const ChannelIds& ids) = 0;
};

class ChunkCache;

/// What the files of one bag share.
struct BagContext {
  Notes notes;
  std::shared_ptr<ChunkCache> cache;
};

/// Their errors give the cause, and leave naming the file to the caller.
std::unique_ptr<BagFile> open_ros1_file(const std::filesystem::path& path, BagContext& context);
std::unique_ptr<BagFile> open_mcap_file(const std::filesystem::path& path, BagContext& context);
std::unique_ptr<BagFile> open_sqlite_file(const std::filesystem::path& path, BagContext& context);

/// One PointCloud2 as ROS 2 serialises it, with nothing around it.
std::unique_ptr<BagFile> open_message_file(const std::filesystem::path& path);

struct HeldChannel {
  Channel channel;
  std::vector<std::pair<Stamp, Bytes>> messages;  ///< With their record times, in order.
};

/// Messages that are in memory already.
std::unique_ptr<BagFile> hold_messages(std::string format, std::vector<HeldChannel> channels);

}  // namespace cairn::bag
