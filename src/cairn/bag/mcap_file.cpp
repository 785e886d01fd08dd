// The MCAP format, major version 0.

#include "cairn/bag/chunked_file.h"

namespace cairn::bag {
namespace {

constexpr std::string_view kMcapMagic = "\x89MCAP0\r\n";
constexpr std::uint64_t kPrefixBytes = 9;  // A record's opcode and length.
constexpr std::uint64_t kFooterBytes = kPrefixBytes + 20;
constexpr std::uint64_t kMessageFieldBytes = 22;

enum McapOp : std::uint8_t {
  kInvalid = 0,
  kFooter = 2,
  kSchema = 3,
  kChannel = 4,
  kMessageRecord = 5,
  kChunkRecord = 6,
  kMessageIndex = 7,
  kChunkIndex = 8,
  kStatistics = 11,
  kDataEnd = 15,
};

Stamp mcap_time(Wire& wire) { return bounded_stamp(wire.get<std::int64_t>()); }

class McapFile final : public ChunkedFile {
 public:
  McapFile(const std::filesystem::path& path, BagContext& context) : ChunkedFile(path, context) {
    if (file_->read(0, kMcapMagic.size()).view != kMcapMagic) {
      throw InputError("it is cut short, or not in version 0 of MCAP, which is the only one read");
    }
    open(kMcapMagic.size());
  }

  [[nodiscard]] std::string_view format() const override { return "MCAP"; }

 private:
  Record parse(Source& source, std::uint64_t offset) override {
    const Bytes start = source.read(offset, 128);  // Holds the fixed fields of any record.
    Wire wire(start.view);
    const std::uint8_t op = wire.u8();
    Record record{.data = offset + kPrefixBytes, .size = wire.u64()};
    if (op == kInvalid || record.size >> 60 != 0) throw InputError("there is no record at byte {}", offset);
    record.end = record.data + record.size;
    switch (op) {
      case kMessageRecord:
        if (record.size < kMessageFieldBytes) throw InputError("a message record is too short");
        record.kind = Record::kMessage;
        record.channel = wire.u16();
        wire.u32();  // Sequence.
        record.times.first = record.times.last = mcap_time(wire);
        record.data += kMessageFieldBytes;
        record.size -= kMessageFieldBytes;
        break;
      case kChunkRecord:
        record.kind = Record::kChunk;
        record.times = {mcap_time(wire), mcap_time(wire)};
        record.unpacked = wire.u64();
        record.crc = wire.u32();
        record.compression = compression_named(wire.block());
        record.size = wire.u64();
        record.data = offset + wire.position();
        if (record.data > record.end || record.size > record.end - record.data) {
          throw InputError("a chunk is longer than its record");
        }
        break;
      case kMessageIndex:
        record.kind = Record::kIndex;
        record.channel = wire.u16();
        record.count = std::min<std::uint64_t>(wire.u32(), record.size) / 16;
        break;
      case kSchema:
        add_schema(Wire(source.read(record.data, record.size).view));
        break;
      case kChannel:
        add_channel(Wire(source.read(record.data, record.size).view));
        break;
      case kDataEnd:
      case kFooter:
        record.kind = Record::kEndOfData;
        break;
      default:
        break;
    }
    return record;
  }

  // Chunks are not always opened in order, so a schema may turn up after its channels.
  void add_schema(Wire wire) {
    const std::uint16_t id = wire.u16();
    if (!schemas_.try_emplace(id, wire.text()).second) return;
    for (auto [waiting, end] = untyped_.equal_range(id); waiting != end; ++waiting) {
      channels_[waiting->second].type = schemas_[id];
    }
  }

  void add_channel(Wire wire) {
    const std::uint16_t id = wire.u16();
    if (channels_.contains(id)) return;
    const std::uint16_t schema = wire.u16();
    Channel channel{.topic = std::string(wire.text()), .type = {}};
    const std::string_view encoding = wire.text();
    if (encoding == "ros1") channel.encoding = Encoding::kRos1;
    if (encoding == "cdr") channel.encoding = Encoding::kCdr;
    if (const auto known = schemas_.find(schema); known != schemas_.end()) {
      channel.type = known->second;
    } else {
      untyped_.emplace(schema, id);
    }
    channels_[id] = std::move(channel);
  }

  void add_chunk_index(Wire wire) {
    Chunk chunk{.times = {mcap_time(wire), mcap_time(wire)}};
    chunk.position = wire.u64();
    wire.u64();  // Length.
    for (Wire indexes(wire.block()); indexes.left() > 0; indexes.u64())
      chunk.channels.push_back(indexes.u16());
    if (chunk.position >= file_->size()) throw InputError("a chunk lies past the end");
    chunks_.push_back(std::move(chunk));
  }

  void add_statistics(Wire wire) {
    wire.take(42);  // Totals and times.
    for (Wire counts(wire.block()); counts.left() > 0;) {
      const std::uint16_t channel = counts.u16();
      counts_[channel] = counts.u64();
      if (counts_[channel] >> 40 != 0) throw InputError("a count is beyond belief");
    }
  }

  bool read_summary() override {
    if (file_->size() < 2 * kMcapMagic.size() + kFooterBytes) return false;
    const std::uint64_t footer = file_->size() - kMcapMagic.size() - kFooterBytes;
    const Bytes ending = file_->read(footer, kFooterBytes + kMcapMagic.size());
    if (!ending.view.ends_with(kMcapMagic)) return false;
    for (std::uint64_t offset = Wire(ending.view.substr(kPrefixBytes)).u64();
         offset != 0 && offset < footer;) {
      const Record record = parse(*file_, offset);
      const std::uint8_t op = Wire(file_->read(offset, 1).view).u8();
      if (op == kChunkIndex) add_chunk_index(Wire(file_->read(record.data, record.size).view));
      if (op == kStatistics) add_statistics(Wire(file_->read(record.data, record.size).view));
      offset = record.end;
    }
    // Each part of a summary is optional.
    return !chunks_.empty() && !counts_.empty() && std::ranges::all_of(counts_, [&](const auto& count) {
      return channels_.contains(count.first) && !channels_[count.first].type.empty();
    });
  }

  std::map<std::uint16_t, std::string> schemas_{{0, "no schema"}};
  std::multimap<std::uint16_t, std::uint16_t> untyped_;  // Channels by their schemas.
};

}  // namespace

std::unique_ptr<BagFile> open_mcap_file(const std::filesystem::path& path, BagContext& context) {
  return std::make_unique<McapFile>(path, context);
}

}  // namespace cairn::bag
