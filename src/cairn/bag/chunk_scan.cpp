// Lists a file that has no summary.

#include "cairn/bag/chunked_file.h"

namespace cairn::bag {

// Hops from record to record. The indexes after a chunk say what it holds, so it is unpacked only if they may
// be incomplete, or to find the definition of a channel.
class ChunkedFile::Scanner {
 public:
  explicit Scanner(ChunkedFile& file) : file_(file) {}

  // False if the records stop before their proper end.
  bool scan(std::uint64_t offset) {
    bool whole = false;
    try {
      while (!whole && offset < file_.file_->size()) {
        const Record record = file_.parse(*file_.file_, offset);
        if (record.kind != Record::kChunk && record.end > file_.file_->size()) break;
        add(record, offset);
        whole = record.kind == Record::kEndOfData;
        offset = record.end;
      }
    } catch (const InputError&) {
      whole = false;
    }
    finish_chunk(whole);
    return whole;
  }

 private:
  static constexpr std::uint64_t kLooseRunBytes = kMebibyte;

  void add(const Record& record, std::uint64_t offset) {
    if (record.kind == Record::kChunk) {
      finish_chunk(true);
      chunk_ = Chunk{.position = offset, .times = record.times};
    } else if (record.kind == Record::kMessage) {
      if (!chunk_ || chunk_->loose_end == 0 || offset - chunk_->position > kLooseRunBytes) {
        finish_chunk(true);
        chunk_ = Chunk{.position = offset};
      }
      chunk_->loose_end = record.end;
      count(record.channel, 1, record.times);
    } else if (record.kind == Record::kIndex && chunk_ && chunk_->loose_end == 0) {
      count(record.channel, record.count, record.times);
    }
  }

  void count(std::uint32_t channel, std::uint64_t messages, const TimeSpan& times) {
    if (messages == 0) return;
    counts_[channel] += messages;
    chunk_->times.include(times);
  }

  void finish_chunk(bool indexes_complete) {
    if (!chunk_) return;
    if (chunk_->loose_end == 0 && (!indexes_complete || counts_.empty())) {
      counts_.clear();
      const auto contents = file_.load(*chunk_);
      for (const Entry& entry : contents->entries) count(entry.channel, 1, {entry.recorded, entry.recorded});
    } else if (chunk_->loose_end == 0) {
      unopened_.push_back(*chunk_);
    }
    for (const auto& [channel, messages] : counts_) {
      for (; !defined(channel) && !unopened_.empty(); unopened_.pop_back()) file_.load(unopened_.back());
      file_.counts_[channel] += messages;
      chunk_->channels.push_back(channel);
    }
    if (!counts_.empty()) file_.chunks_.push_back(*chunk_);
    chunk_.reset();
    counts_.clear();
  }

  [[nodiscard]] bool defined(std::uint32_t channel) const {
    const auto found = file_.channels_.find(channel);
    return found != file_.channels_.end() && !found->second.type.empty();
  }

  ChunkedFile& file_;
  std::optional<Chunk> chunk_;
  std::map<std::uint32_t, std::uint64_t> counts_;
  std::vector<Chunk> unopened_;
};

void ChunkedFile::open(std::uint64_t start) {
  bool summarised = false;
  try {
    summarised = read_summary();
  } catch (const InputError&) {
    summarised = false;
  }
  if (!summarised) {
    chunks_.clear();
    counts_.clear();
    if (!Scanner(*this).scan(start)) {
      context_.notes.add(fmt::format("{} was cut short and has no index; it is read up to the cut", name_));
    }
  }
  std::ranges::sort(chunks_, {},
                    [](const Chunk& chunk) { return std::pair(chunk.times.first.count(), chunk.position); });
}

}  // namespace cairn::bag
