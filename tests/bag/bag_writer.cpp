#include "bag_writer.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <sqlite3.h>
#include <zlib.h>
#include <zstd.h>

#include <fstream>
#include <map>
#include <span>

namespace cairn::bag {
namespace {

std::string compress(const std::string& method, std::string data) {
  if (method.empty()) return data;
  std::string packed(2 * data.size() + 1000, 0);
  auto size = static_cast<unsigned>(packed.size());
  if (method == "bz2") BZ2_bzBuffToBuffCompress(packed.data(), &size, data.data(), data.size(), 1, 0, 0);
  if (method == "lz4") size = LZ4F_compressFrame(packed.data(), size, data.data(), data.size(), nullptr);
  if (method == "zstd") size = ZSTD_compress(packed.data(), size, data.data(), data.size(), 1);
  return packed.substr(0, size);
}

std::string serialise(const Written& message, const Layout& layout) {
  Out out{.cdr = layout.container != Layout::kRos1 && !layout.ros1_encoding, .big_endian = layout.big_endian};
  message.write(out);
  return out.cdr ? std::string{0, layout.big_endian ? '\0' : '\1', 0, 0} + out.bytes : out.bytes;
}

std::string ros2_type(std::string type) { return type.insert(type.find('/'), "/msg"); }

std::string ros1_fields(const std::map<std::string, std::string>& fields) {
  Out out;
  for (const auto& [name, value] : fields) out.block(name + "=" + value);
  return out.bytes;
}

std::string ros1_record(char op, std::map<std::string, std::string> fields, const std::string& data) {
  fields["op"] = op;
  return Out().block(ros1_fields(fields)).block(data).bytes;
}

std::string mcap_record(std::uint8_t op, const Out& content) {
  return Out().put(op).u64(content.bytes.size()).raw(content.bytes).bytes;
}

std::string word(std::size_t value) { return Out().u32(value).bytes; }

class ChunkedWriter {
 public:
  explicit ChunkedWriter(Layout layout)
      : layout_(std::move(layout)), ros1_(layout_.container == Layout::kRos1) {
    file_ = ros1_ ? ros1_start(0) : kMagic + mcap_record(1, Out().text("").text("test"));
  }

  // Returns the file's size after the chunk.
  std::size_t add_chunk(std::span<const Written> messages, bool last) {
    std::string records;
    std::map<std::uint16_t, Out> indexes;
    const auto [first, final] = std::ranges::minmax(messages, {}, &Written::recorded);
    for (const Written& message : messages) {
      const std::uint16_t id = define(message, records);
      const std::string data = serialise(message, layout_);
      const std::int64_t time = message.recorded.count();
      ++counts_[id];
      if (ros1_) {
        indexes[id].time(message.recorded).u32(records.size());
        records += ros1_record(2, {{"conn", word(id)}, {"time", Out().time(message.recorded).bytes}}, data);
      } else {
        indexes[id].put(time).u64(records.size());
        records += mcap_record(5, Out().put(id, 0, time, time).raw(data));
      }
    }
    if (layout_.per_chunk == 0) return (file_ += records).size();
    ++chunks_;
    return ros1_ ? add_ros1_chunk(records, indexes, first.recorded, final.recorded, last && layout_.crashed)
                 : add_mcap_chunk(records, indexes, first.recorded.count(), final.recorded.count());
  }

  std::string finish() {
    if (layout_.crashed) return file_;
    if (ros1_)
      return file_.replace(0, ros1_start(0).size(), ros1_start(file_.size())) + definitions_ + chunk_list_;
    file_ += mcap_record(15, Out().u32(0));
    Out counts;
    for (const auto& [id, count] : counts_) counts.put(id).u64(count);
    return file_ + definitions_ + mcap_record(11, Out().raw(std::string(42, 0)).block(counts.bytes)) +
           chunk_list_ + mcap_record(2, Out().u64(file_.size()).u64(0).u32(0)) + kMagic;
  }

 private:
  static constexpr const char* kMagic = "\x89MCAP0\r\n";

  [[nodiscard]] std::string ros1_start(std::size_t index) const {
    return "#ROSBAG V2.0\n" + ros1_record(3,
                                          {{"index_pos", Out().u64(index).bytes},
                                           {"conn_count", word(ids_.size())},
                                           {"chunk_count", word(chunks_)}},
                                          "    ");
  }

  std::uint16_t define(const Written& message, std::string& records) {
    const auto [entry, added] = ids_.try_emplace(message.topic, ids_.size() + 1);
    const std::uint16_t id = entry->second;
    if (!added) return id;
    const std::string type = layout_.ros1_encoding ? message.type : ros2_type(message.type);
    const std::string definition = ros1_
                                       ? ros1_record(7, {{"conn", word(id)}, {"topic", message.topic}},
                                                     ros1_fields({{"type", message.type}}))
                                       : mcap_record(3, Out().put(id).text(type).text("").text("")) +
                                             mcap_record(4, Out()
                                                                .put(id, id)
                                                                .text(message.topic)
                                                                .text(layout_.ros1_encoding ? "ros1" : "cdr")
                                                                .u32(0));
    records += definition;
    definitions_ += definition;
    return id;
  }

  std::size_t add_ros1_chunk(const std::string& records, const std::map<std::uint16_t, Out>& indexes,
                             Stamp first, Stamp last, bool open) {
    const std::size_t position = file_.size();
    const std::string method = layout_.compression.empty() ? "none" : layout_.compression;
    const std::string packed = compress(layout_.compression, records);
    if (open)
      return (file_ += ros1_record(5, {{"compression", method}, {"size", word(0)}}, "") + packed).size();
    const std::size_t end =
        (file_ += ros1_record(5, {{"compression", method}, {"size", word(records.size())}}, packed)).size();
    Out counts;
    for (const auto& [id, index] : indexes) {
      file_ += ros1_record(
          4, {{"ver", word(1)}, {"conn", word(id)}, {"count", word(index.bytes.size() / 12)}}, index.bytes);
      counts.u32(id).u32(index.bytes.size() / 12);
    }
    chunk_list_ += ros1_record(6,
                               {{"ver", word(1)},
                                {"chunk_pos", Out().u64(position).bytes},
                                {"start_time", Out().time(first).bytes},
                                {"end_time", Out().time(last).bytes},
                                {"count", word(indexes.size())}},
                               counts.bytes);
    return end;
  }

  std::size_t add_mcap_chunk(const std::string& records, const std::map<std::uint16_t, Out>& indexes,
                             std::int64_t first, std::int64_t last) {
    const std::size_t position = file_.size();
    const std::string packed = compress(layout_.compression, records);
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(records.data()), records.size());
    file_ += mcap_record(6, Out()
                                .put(first, last)
                                .u64(records.size())
                                .u32(crc)
                                .text(layout_.compression)
                                .u64(packed.size())
                                .raw(packed));
    const std::size_t end = file_.size();
    Out offsets;
    for (const auto& [id, index] : indexes) {
      offsets.put(id).u64(file_.size());
      file_ += mcap_record(7, Out().put(id).block(index.bytes));
    }
    chunk_list_ += mcap_record(8, Out()
                                      .put(first, last)
                                      .u64(position)
                                      .u64(end - position)
                                      .block(offsets.bytes)
                                      .u64(file_.size() - end)
                                      .text(layout_.compression)
                                      .u64(packed.size())
                                      .u64(records.size()));
    return end;
  }

  Layout layout_;
  bool ros1_;
  std::map<std::string, std::uint16_t> ids_;
  std::map<std::uint16_t, std::size_t> counts_;
  std::size_t chunks_ = 0;
  std::string file_;
  std::string definitions_;
  std::string chunk_list_;
};

void write_sqlite(const std::filesystem::path& path, const Messages& messages, const Layout& layout) {
  std::string sql =
      "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN;"
      "CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);"
      "CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);"
      "CREATE INDEX timestamp_idx ON messages (timestamp ASC);";
  std::map<std::string, std::string> ids;
  for (const Written& message : messages) {
    const auto [entry, added] = ids.try_emplace(message.topic, std::to_string(ids.size() + 1));
    if (added) {
      sql += "INSERT INTO topics VALUES(" + entry->second + ",'" + message.topic + "','" +
             ros2_type(message.type) + "','cdr');";
    }
    sql += "INSERT INTO messages VALUES(NULL," + entry->second + "," +
           std::to_string(message.recorded.count()) + ",x'";
    for (const unsigned char byte : compress(layout.compression, serialise(message, layout))) {
      sql += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    sql += "');";
  }
  sqlite3* database = nullptr;
  sqlite3_open(path.c_str(), &database);
  sqlite3_exec(database, (sql + "COMMIT;").c_str(), nullptr, nullptr, nullptr);
  sqlite3_close(database);
}

}  // namespace

std::vector<std::size_t> write_bag(const std::filesystem::path& path, const Messages& messages,
                                   const Layout& layout) {
  std::filesystem::create_directories(path.parent_path());
  std::filesystem::remove(path);
  std::vector<std::size_t> ends;
  if (layout.container == Layout::kSqlite) {
    write_sqlite(path, messages, layout);
    return ends;
  }
  ChunkedWriter writer(layout);
  while (ends.size() < messages.size()) {
    const std::size_t left = messages.size() - ends.size();
    const std::size_t count = std::clamp<std::size_t>(layout.per_chunk, 1, left);
    ends.insert(ends.end(), count,
                writer.add_chunk(std::span(messages).subspan(ends.size(), count), count == left));
  }
  std::ofstream(path, std::ios::binary) << writer.finish();
  return ends;
}

}  // namespace cairn::bag
