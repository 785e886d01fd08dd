#include "cairn/run/feed.h"

#include <tbb/parallel_pipeline.h>

#include <atomic>

#include "cairn/core/error.h"
#include "cairn/core/stopwatch.h"

namespace cairn {
namespace {

constexpr std::size_t kScansInFlight = 4;
constexpr std::size_t kMostBadFilesNamed = 20;

struct Item {
  std::optional<PreparedScan> scan;
  std::vector<std::string> notes;
};

class Reader {
 public:
  Reader(const std::string& name, Recording& recording, const Options& options)
      : name_(name), recording_(recording), preprocess_(options) {}

  // Nothing at the end.
  std::optional<Item> next(FeedReport& report) {
    Item item;
    Stopwatch watch;
    std::optional<Scan> scan;
    try {
      scan = recording_.next();
      if (!scan) return std::nullopt;
    } catch (const InputError& error) {
      if (bad_files_++ == 0) first_error_ = error.what();
      if (bad_files_ <= kMostBadFilesNamed) held_.push_back(fmt::format("skipped {}", error.what()));
      if (bad_files_ == kMostBadFilesNamed && !preprocess_.scales()) throw InputError("{}", first_error_);
    }
    report.reading_seconds += watch.lap();

    const bool started = preprocess_.scales().has_value();
    try {
      if (scan) item.scan = preprocess_(std::move(*scan));
    } catch (const InputError& error) {
      throw InputError("{}: {}", name_, error.what());
    }
    report.preparing_seconds += watch.lap();
    if (!preprocess_.scales()) return item;  // The input may yet be refused, with one message and no notes.

    const std::vector<std::string> notes = recording_.notes();
    item.notes.assign(notes.begin() + static_cast<std::ptrdiff_t>(notes_told_), notes.end());
    notes_told_ = notes.size();
    if (!started) {
      report.scales = *preprocess_.scales();
      item.notes.push_back(fmt::format("voxels of {:.3g} m; points from {:.3g} to {:.3g} m away",
                                       report.scales.voxel_size, report.scales.min_range,
                                       report.scales.max_range));
    }
    item.notes.insert(item.notes.end(), held_.begin(), held_.end());
    held_.clear();
    return item;
  }

  void refuse_if_nothing_usable() const {
    if (preprocess_.scales()) return;
    if (bad_files_ > 0) throw InputError("{}", first_error_);
    throw InputError(
        "{}: no scan has {} points within range; check that the clouds are in metres and in the sensor's "
        "frame, or "
        "set --voxel-size, --min-range and --max-range",
        name_, kFewestPoints);
  }

  [[nodiscard]] std::size_t bad_files() const { return bad_files_; }

 private:
  const std::string& name_;
  Recording& recording_;
  Preprocessor preprocess_;
  std::size_t notes_told_ = 0;
  std::vector<std::string> held_;
  std::size_t bad_files_ = 0;
  std::string first_error_;
};

}  // namespace

FeedReport feed(const std::string& name, Recording& recording, const Options& options, Observer& observer,
                const std::function<const FrameLog&(const PreparedScan&)>& consume) {
  FeedReport report;
  Reader reader(name, recording, options);
  const std::size_t total = recording.size();
  std::size_t done = 0;
  std::size_t empty = 0;
  std::atomic<bool> stopped = false;
  const auto tell = [&](const std::string& note) {
    report.notes.push_back(note);
    observer.note(note);
  };
  const auto read = [&](tbb::flow_control& flow) {
    std::optional<Item> item = stopped ? std::nullopt : reader.next(report);
    if (!item) flow.stop();
    return std::move(item).value_or(Item{});
  };
  const auto use = [&](const Item& item) {
    if (stopped) return;
    for (const std::string& note : item.notes) tell(note);
    ++done;
    if (item.scan) {
      empty += item.scan->usable() ? 0 : 1;
      observer.frame(consume(*item.scan), done, total);
    }
    stopped = observer.stop_requested();
  };
  tbb::parallel_pipeline(kScansInFlight,
                         tbb::make_filter<void, Item>(tbb::filter_mode::serial_in_order, read) &
                             tbb::make_filter<Item, void>(tbb::filter_mode::serial_in_order, use));

  reader.refuse_if_nothing_usable();
  if (reader.bad_files() > 0) tell(fmt::format("files skipped as unreadable: {}", reader.bad_files()));
  if (empty > 0) tell(fmt::format("scans skipped as empty or nearly so: {}", empty));
  if (stopped) tell(fmt::format("stopped after {} of {} frames", done, total));
  return report;
}

}  // namespace cairn
