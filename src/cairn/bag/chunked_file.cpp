#include "cairn/bag/chunked_file.h"

#include <zlib.h>

#include <queue>
#include <tuple>

namespace cairn::bag {
namespace {

constexpr std::size_t kMostDamageNotes = 10;

bool holds(const ChannelIds& ids, std::uint32_t id) { return std::ranges::find(ids, id) != ids.end(); }

bool may_hold(const ChannelIds& present, const ChannelIds& wanted) {
  return present.empty() || std::ranges::find_first_of(present, wanted) != present.end();
}

}  // namespace

// Gives the wanted messages by record time, opening a chunk only once it could hold the next of them.
class ChunkedFile::Merger {
 public:
  Merger(ChunkedFile& file, ChannelIds ids) : file_(&file), ids_(std::move(ids)) {}

  std::optional<Message> operator()() {
    for (; opened_ < file_->chunks_.size(); ++opened_) {
      const Chunk& chunk = file_->chunks_[opened_];
      if (!waiting_.empty() && chunk.times.first >= waiting_.top().entry.recorded) break;
      if (!may_hold(chunk.channels, ids_)) continue;
      const auto contents = file_->load(chunk);
      for (const Entry& entry : contents->entries) {
        if (holds(ids_, entry.channel)) waiting_.push({entry, opened_});
      }
    }
    if (waiting_.empty()) return std::nullopt;
    const Waiting next = waiting_.top();
    waiting_.pop();
    return file_->message(file_->chunks_[next.chunk], next.entry);
  }

 private:
  struct Waiting {
    Entry entry;
    std::size_t chunk = 0;

    bool operator>(const Waiting& other) const {
      return std::tuple(entry.recorded.count(), chunk, entry.offset) >
             std::tuple(other.entry.recorded.count(), other.chunk, other.entry.offset);
    }
  };

  ChunkedFile* file_;
  ChannelIds ids_;
  std::size_t opened_ = 0;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
};

ChunkedFile::ChunkedFile(const std::filesystem::path& path, BagContext& context)
    : file_(std::make_shared<Source>(path)), name_(path.filename()), context_(context) {}

Cursor ChunkedFile::read(const ChannelIds& ids) { return Merger(*this, ids); }

std::optional<Message> ChunkedFile::last(const ChannelIds& ids) {
  std::optional<Message> latest;
  for (std::size_t i = chunks_.size(); i-- > 0;) {
    const Chunk& chunk = chunks_[i];
    if (!may_hold(chunk.channels, ids) || (latest && chunk.times.last <= latest->recorded)) continue;
    const auto contents = load(chunk);
    const Entry* best = nullptr;
    for (const Entry& entry : contents->entries) {
      if (holds(ids, entry.channel) && (best == nullptr || entry.recorded >= best->recorded)) best = &entry;
    }
    if (best != nullptr && (!latest || best->recorded > latest->recorded)) latest = message(chunk, *best);
  }
  return latest;
}

Message ChunkedFile::message(const Chunk& chunk, const Entry& entry) {
  return {entry.recorded, [source = load(chunk)->source, entry](std::size_t most) {
            return source->read(entry.offset, std::min<std::uint64_t>(entry.size, most));
          }};
}

std::shared_ptr<const ChunkContents> ChunkedFile::load(const Chunk& chunk) {
  const ChunkCache::Key key{this, chunk.position};
  if (auto known = context_.cache->find(key)) return known;
  const auto contents = std::make_shared<ChunkContents>();
  contents->source = file_;
  try {
    list_messages(chunk, *contents);
  } catch (const InputError& error) {
    if (damage_notes_++ < kMostDamageNotes) {
      context_.notes.add(fmt::format("{}: messages are lost in the damaged chunk at byte {}: {}", name_,
                                     chunk.position, error.what()));
    }
  }
  contents->memory += contents->entries.capacity() * sizeof(Entry);
  context_.cache->add(key, contents);
  return contents;
}

void ChunkedFile::list_messages(const Chunk& chunk, ChunkContents& contents) {
  std::uint64_t offset = chunk.position;
  std::uint64_t end = chunk.loose_end;
  bool cut = false;
  if (end == 0) {
    const Record record = parse(*file_, chunk.position);
    if (record.kind != Record::kChunk) throw InputError("no chunk starts there");
    cut = record.end > file_->size();
    offset = record.data;
    end = std::min(record.data + record.size, file_->size());
    if (record.compression != Compression::kNone) {
      const Bytes bytes = unpack(record.compression, file_->read(offset, record.size).view, record.unpacked);
      if (!cut && bytes.view.size() != record.unpacked) throw InputError("it does not unpack");
      const auto* first = reinterpret_cast<const Bytef*>(bytes.view.data());
      if (!cut && record.crc != 0 && crc32_z(0, first, bytes.view.size()) != record.crc) {
        throw InputError("its checksum is wrong");
      }
      contents.source = std::make_shared<Source>(bytes);
      offset = 0;
      end = contents.memory = bytes.view.size();
    }
  }
  try {
    while (offset < end) {
      const Record record = parse(*contents.source, offset);
      if (record.end > end) throw InputError("a record runs past its end");
      if (record.kind == Record::kMessage) {
        contents.entries.push_back({record.times.first, record.channel, record.data, record.size});
      }
      offset = record.end;
    }
  } catch (const InputError&) {
    if (!cut) throw;
  }
}

}  // namespace cairn::bag
