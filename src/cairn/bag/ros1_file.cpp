// The ROS 1 bag format, version 2.0.

#include "cairn/bag/chunked_file.h"

namespace cairn::bag {
namespace {

constexpr std::string_view kRos1Magic = "#ROSBAG V2.0\n";

enum Ros1Op : std::uint8_t {
  kMessageData = 2,
  kIndexData = 4,
  kChunkData = 5,
  kChunkInfo = 6,
  kConnection = 7,
};

// A row of `name=value` fields.
struct Fields {
  Bytes bytes;

  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const {
    for (Wire wire(bytes.view); wire.left() > 0;) {
      const std::string_view field = wire.block();
      if (field.starts_with(name) && field.substr(name.size()).starts_with('=')) {
        return field.substr(name.size() + 1);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view text(std::string_view name) const {
    const auto value = find(name);
    if (!value) throw InputError("a record has no field '{}'", name);
    return *value;
  }

  [[nodiscard]] Wire operator[](std::string_view name) const { return Wire(text(name)); }
};

Stamp ros1_time(Wire wire) {
  const std::chrono::seconds seconds(wire.u32());
  return seconds + Stamp(wire.u32());
}

class Ros1File final : public ChunkedFile {
 public:
  Ros1File(const std::filesystem::path& path, BagContext& context) : ChunkedFile(path, context) {
    if (file_->read(0, kRos1Magic.size()).view != kRos1Magic) {
      throw InputError("only version 2.0 of ROS 1 bags is read; convert it with 'rosbag fix'");
    }
    Record record;
    try {
      header_ = read_header(*file_, kRos1Magic.size(), record);
    } catch (const InputError&) {
      throw InputError("it ends or is damaged within its header, so it holds no messages");
    }
    if (const auto method = header_.find("encryptor"); method && !method->ends_with("NoEncryptor")) {
      throw InputError("it is encrypted; run 'rosbag decrypt' first");
    }
    open(record.end);
  }

  [[nodiscard]] std::string_view format() const override { return "ROS 1 bag"; }

 private:
  static Fields read_header(Source& source, std::uint64_t offset, Record& record) {
    const std::uint64_t size = Wire(source.read(offset, 4).view).u32();
    if (size > kMebibyte) throw InputError("a record declares a header of {} bytes", size);
    Fields header{source.read(offset + 4, size)};
    record.size = Wire(source.read(offset + 4 + size, 4).view).u32();
    record.data = offset + 8 + size;
    record.end = record.data + record.size;
    return header;
  }

  Record parse(Source& source, std::uint64_t offset) override {
    Record record;
    const Fields header = read_header(source, offset, record);
    switch (header["op"].u8()) {
      case kMessageData:
        record.kind = Record::kMessage;
        record.channel = header["conn"].u32();
        record.times.first = record.times.last = ros1_time(header["time"]);
        break;
      case kChunkData:
        record.kind = Record::kChunk;
        record.compression = compression_named(header.text("compression"));
        record.unpacked = header["size"].u32();
        // The sizes stay 0 until the recorder closes the chunk. Unpacked records then simply follow.
        if (record.size == 0 && record.compression != Compression::kNone) {
          record.unpacked = record.size = kMaxMessageBytes;
          record.end = source.size() + 1;
        }
        break;
      case kIndexData: {
        record.kind = Record::kIndex;
        record.channel = header["conn"].u32();
        const Bytes entries = source.read(record.data, record.size);
        for (Wire wire(entries.view); wire.left() > 0; ++record.count) {
          const Stamp time = ros1_time(Wire(wire.take(12)));
          record.times.include({time, time});
        }
        break;
      }
      case kConnection:
        if (const std::uint32_t id = header["conn"].u32(); !channels_.contains(id)) {
          if (channels_.size() == kMaxChannels) throw InputError("it has over {} connections", kMaxChannels);
          const Fields details{source.read(record.data, record.size)};
          channels_[id] = {std::string(header.text("topic")), std::string(details.text("type")),
                           Encoding::kRos1};
        }
        break;
      case kChunkInfo:
        record.kind = Record::kEndOfData;
        break;
      default:
        break;
    }
    return record;
  }

  bool read_summary() override {
    std::uint64_t offset = header_["index_pos"].u64();
    if (offset == 0 || offset > file_->size()) return false;
    for (std::uint32_t left = header_["conn_count"].u32(); left > 0; --left)
      offset = parse(*file_, offset).end;
    for (std::uint32_t left = header_["chunk_count"].u32(); left > 0; --left) {
      Record record;
      const Fields info = read_header(*file_, offset, record);
      Chunk chunk{.position = info["chunk_pos"].u64(),
                  .times = {ros1_time(info["start_time"]), ros1_time(info["end_time"])}};
      if (record.end > file_->size() || chunk.position >= file_->size()) return false;
      const Bytes counts = file_->read(record.data, record.size);
      for (Wire wire(counts.view); wire.left() > 0;) {
        chunk.channels.push_back(wire.u32());
        counts_[chunk.channels.back()] += wire.u32();
      }
      if (!chunk.channels.empty()) chunks_.push_back(std::move(chunk));
      offset = record.end;
    }
    return true;
  }

  Fields header_;
};

}  // namespace

std::unique_ptr<BagFile> open_ros1_file(const std::filesystem::path& path, BagContext& context) {
  return std::make_unique<Ros1File>(path, context);
}

}  // namespace cairn::bag
