#pragma once

#include "cairn/bag/bag_file.h"
#include "cairn/bag/chunk_cache.h"
#include "cairn/bag/unpack.h"
#include "cairn/io/time_span.h"

namespace cairn::bag {

/// What ROS 1 bags and MCAP have in common: a row of records, of which chunks hold further records and are
/// followed by their indexes, and a summary at the end that a crash leaves out.
class ChunkedFile : public BagFile {
 public:
  [[nodiscard]] const std::map<std::uint32_t, Channel>& channels() const final { return channels_; }
  std::map<std::uint32_t, std::uint64_t> counts() final { return counts_; }
  Cursor read(const ChannelIds& ids) final;
  std::optional<Message> last(const ChannelIds& ids) final;

 protected:
  struct Record {
    enum Kind : std::uint8_t { kMessage, kChunk, kIndex, kEndOfData, kOther };
    Kind kind = kOther;
    std::uint64_t data = 0;  ///< Where a message's or chunk's bytes start, and their number.
    std::uint64_t size = 0;
    std::uint64_t end = 0;  ///< Past the end of its source, if the record is cut short.
    TimeSpan times{};
    std::uint32_t channel = 0;
    std::uint64_t count = 0;  ///< Of the messages in an index.
    Compression compression = Compression::kNone;
    std::uint64_t unpacked = 0;
    std::uint32_t crc = 0;  ///< Of the unpacked bytes; 0 if there is none.
  };

  struct Chunk {
    std::uint64_t position = 0;
    std::uint64_t loose_end = 0;  ///< If not 0, this is no chunk record but a run of messages up to here.
    TimeSpan times{};
    ChannelIds channels{};  ///< Empty: not known.
  };

  ChunkedFile(const std::filesystem::path& path, BagContext& context);

  /// The record at `offset`, after taking note of any channel that it defines. Throws if it is malformed.
  virtual Record parse(Source& source, std::uint64_t offset) = 0;

  /// Fills `chunks_` and `counts_` from the summary. False if there is none that can.
  virtual bool read_summary() = 0;

  /// Lists the file's contents: from its summary, or else from its records, which begin at `start`.
  void open(std::uint64_t start);

  std::shared_ptr<Source> file_;
  std::map<std::uint32_t, Channel> channels_;
  std::map<std::uint32_t, std::uint64_t> counts_;
  std::vector<Chunk> chunks_;

 private:
  class Scanner;
  class Merger;

  std::shared_ptr<const ChunkContents> load(const Chunk& chunk);
  void list_messages(const Chunk& chunk, ChunkContents& contents);
  Message message(const Chunk& chunk, const Entry& entry);

  std::string name_;
  BagContext& context_;
  std::size_t damage_notes_ = 0;
};

}  // namespace cairn::bag
