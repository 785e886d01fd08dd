// rosbag2's SQLite storage. Every version has the tables `topics` and `messages` with the columns used here.

#include <fmt/format.h>
#include <sqlite3.h>

#include <utility>

#include "cairn/bag/bag_file.h"

namespace cairn::bag {
namespace {

namespace fs = std::filesystem;

class Query {
 public:
  Query(sqlite3* database, const std::string& sql) {
    sqlite3_stmt* prepared = nullptr;
    failed_ = sqlite3_prepare_v2(database, sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK;
    statement_.reset(prepared, sqlite3_finalize);
  }

  // False at the end, or where the file is damaged.
  bool next() {
    if (!statement_) return false;
    const int status = sqlite3_step(statement_.get());
    failed_ = status != SQLITE_ROW && status != SQLITE_DONE;
    if (status != SQLITE_ROW) statement_.reset();
    return status == SQLITE_ROW;
  }

  [[nodiscard]] bool failed() const { return failed_; }
  [[nodiscard]] std::int64_t number(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
  }
  [[nodiscard]] std::uint32_t id(int column) const { return static_cast<std::uint32_t>(number(column)); }
  [[nodiscard]] std::string text(int column) const {
    const auto* stored = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
    return stored == nullptr ? "" : stored;
  }

 private:
  std::shared_ptr<sqlite3_stmt> statement_;
  bool failed_ = false;
};

// `immutable` leaves no files beside the bag, but would also ignore messages still in a write-ahead log.
std::string sqlite_uri(const fs::path& path) {
  std::string uri = "file://";
  for (const char c : fs::absolute(path).string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  }
  std::error_code absent;
  const bool logged = fs::file_size(path.string() + "-wal", absent) > 0 && !absent;
  return logged ? uri : uri + "?immutable=1";
}

class SqliteFile final : public BagFile {
 public:
  SqliteFile(const fs::path& path, BagContext& context) : name_(path.filename()), notes_(context.notes) {
    const std::string uri = sqlite_uri(path);
    sqlite3* opened = nullptr;
    sqlite3_open_v2(uri.c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    database_.reset(opened, sqlite3_close_v2);
    // A view could compute for ever. With a "writable" schema, SQLite opens a file that is cut short.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, static_cast<int>(kMaxMessageBytes));
    query("PRAGMA cache_size = -256").next();

    Query topics = query("SELECT id, name, type, serialization_format FROM topics");
    while (channels_.size() < kMaxChannels && topics.next()) {
      channels_[topics.id(0)] = {topics.text(1), topics.text(2),
                                 topics.text(3) == "cdr" ? Encoding::kCdr : Encoding::kOther};
    }
    if (topics.failed() && channels_.empty()) {
      throw InputError("it is no ROS 2 bag, or too damaged to read ({}); {}", sqlite3_errmsg(opened),
                       kRescue);
    }
    Query last = query("SELECT max(id), (SELECT max(timestamp) FROM messages) FROM messages");
    if (last.next()) last_row_ = last.number(0);
    if ((shorter_than_declared(path) && uri.ends_with("immutable=1")) || last.failed()) find_cut();
  }

  [[nodiscard]] std::string_view format() const override { return "ROS 2 bag (SQLite)"; }
  [[nodiscard]] const std::map<std::uint32_t, Channel>& channels() const override { return channels_; }

  std::optional<std::uint64_t> quick_total() override {
    return cut_ ? std::nullopt : std::optional<std::uint64_t>(last_row_);
  }

  std::map<std::uint32_t, std::uint64_t> counts() override {
    std::map<std::uint32_t, std::uint64_t> counts;
    Query rows = query(fmt::format("SELECT id, topic_id FROM messages WHERE id <= {}", last_row_));
    for (bool last = false; !last && rows.next(); last = rows.number(0) == last_row_) ++counts[rows.id(1)];
    return counts;
  }

  Cursor read(const ChannelIds& ids) override {
    return [this, rows = select(ids, "ASC")]() mutable { return next_message(rows); };
  }

  std::optional<Message> last(const ChannelIds& ids) override {
    Query rows = select(ids, "DESC LIMIT 1");
    return next_message(rows);
  }

 private:
  static constexpr std::int64_t kMostRowsChecked = 10000;
  static constexpr std::size_t kRowOverhead = 64;  // At most, in bytes of a page.
  static constexpr std::string_view kRescue = "sqlite3's '.recover' may rescue its messages";

  Query query(const std::string& sql) { return {database_.get(), sql}; }

  // The index by time may reach past a cut, so rows are then taken as they were written.
  Query select(const ChannelIds& ids, std::string_view direction) {
    return query(
        fmt::format("SELECT id, timestamp FROM messages WHERE topic_id IN ({}) AND {}id <= {} ORDER BY {} {}",
                    fmt::join(ids, ","), cut_ ? "" : "+", last_row_, cut_ ? "id" : "timestamp", direction));
  }

  std::optional<Message> next_message(Query& rows) {
    if (rows.next()) {
      return Message{bounded_stamp(rows.number(1)),
                     [this, row = rows.number(0)](std::size_t most) { return read_row(row, most); }};
    }
    if (rows.failed() && !cut_)
      notes_.add(fmt::format("{} is damaged, and is read up to there; {}", name_, kRescue));
    return std::nullopt;
  }

  Bytes read_row(std::int64_t row, std::size_t most) {
    sqlite3_blob* opened = nullptr;
    sqlite3_blob_open(database_.get(), "main", "messages", "data", row, 0, &opened);
    const std::unique_ptr<sqlite3_blob, decltype(&sqlite3_blob_close)> blob(opened, sqlite3_blob_close);
    if (!blob) throw InputError("its row is damaged");
    Bytes bytes = Bytes::allocate(std::min<std::size_t>(sqlite3_blob_bytes(opened), most));
    if (sqlite3_blob_read(opened, bytes.buffer.get(), static_cast<int>(bytes.view.size()), 0) != SQLITE_OK) {
      throw InputError("its row is damaged");
    }
    return bytes;
  }

  bool shorter_than_declared(const fs::path& path) {
    Source file(path);
    const Bytes header = file.read(0, 32);
    Wire wire(header.view);
    wire.take(16);
    const std::uint64_t stored = __builtin_bswap16(wire.u16());
    page_ = stored <= 1 ? 65536 : stored;
    wire.take(10);
    partial_page_ = file.size() % page_ != 0;
    return file.size() < page_ * __builtin_bswap32(wire.u32());
  }

  // Finds the last message that is whole. SQLite fills a partial page with zeros, without a word.
  void find_cut() {
    cut_ = true;
    last_row_ = 0;
    std::int64_t rows = 0;
    for (Query all = query("SELECT id FROM messages ORDER BY id"); all.next() && all.number(0) > last_row_;
         ++rows) {
      last_row_ = all.number(0);
    }
    // A message longer than a page goes on in later ones, so it can be cut though short ones after it are
    // whole.
    const std::int64_t first_row = last_row_ - std::min(rows, kMostRowsChecked) + 1;
    for (std::int64_t row = last_row_; row >= first_row; --row) {
      try {
        const Bytes bytes = read_row(row, kWholeMessage);
        if (bytes.view.size() + kRowOverhead <= page_) continue;
        if (!std::exchange(partial_page_, false) || !bytes.view.ends_with('\0')) break;
        last_row_ = row - 1;
      } catch (const InputError&) {
        last_row_ = row - 1;
      }
    }
    if (last_row_ <= 0) throw InputError("it is cut short, and no message can be reached; {}", kRescue);
    notes_.add(fmt::format("{} was cut short; it is read up to the cut", name_));
  }

  std::string name_;
  Notes& notes_;
  std::shared_ptr<sqlite3> database_;
  std::map<std::uint32_t, Channel> channels_;
  std::int64_t last_row_ = 0;
  std::uint64_t page_ = 0;  // Bytes.
  bool cut_ = false;
  bool partial_page_ = false;
};

}  // namespace

std::unique_ptr<BagFile> open_sqlite_file(const fs::path& path, BagContext& context) {
  return std::make_unique<SqliteFile>(path, context);
}

}  // namespace cairn::bag
