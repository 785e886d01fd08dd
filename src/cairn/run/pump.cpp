#include "cairn/run/pump.h"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace cairn {
namespace {

constexpr std::size_t kMostBadFilesNamed = 20;
constexpr std::size_t kLiveFramesInFlight = 2;

// The last stage: it tells the observer what happens, in order.
class Consumer {
 public:
  Consumer(std::size_t total, Observer& observer) : total_(total), observer_(observer) {}

  void use(const Work& work) {
    ++done_;
    if (!work.error.empty()) skip(work.error);
    report_.started |= work.error.empty() && work.usable;
    if (report_.started) {  // A refusal is one message, with no notes before it.
      for (const auto* notes : {&work.notes, &std::as_const(skipped_)}) {
        for (const std::string& note : *notes) report_.tell(observer_, note);
      }
    }
    if (work.error.empty()) observer_.frame(work.use(), done_, total_);
  }

  FeedReport finish(bool stopped) && {
    if (!report_.started && bad_files_ > 0) throw InputError("{}", first_error_);
    if (bad_files_ > 0) report_.tell(observer_, fmt::format("files skipped as unreadable: {}", bad_files_));
    if (stopped && report_.started)
      report_.tell(observer_, fmt::format("stopped after {} of {} frames", done_, std::max(done_, total_)));
    return std::move(report_);
  }

 private:
  void skip(const std::string& error) {
    if (bad_files_++ == 0) first_error_ = error;
    if (bad_files_ <= kMostBadFilesNamed) skipped_.push_back("skipped " + error);
    if (bad_files_ == kMostBadFilesNamed && !report_.started) throw InputError("{}", first_error_);
  }

  std::size_t total_;
  Observer& observer_;
  FeedReport report_;
  std::size_t done_ = 0;
  std::size_t bad_files_ = 0;
  std::string first_error_;
  std::vector<std::string> skipped_;
};

}  // namespace

FeedReport pump_work(FrameSource& source, std::size_t ahead, Observer& observer,
                     const std::function<std::optional<Work>()>& next) {
  Consumer consumer(source.size(), observer);
  std::atomic<bool> stopped = false;
  const auto read = [&](tbb::flow_control& flow) {
    std::optional<Work> work = stopped ? std::nullopt : next();
    if (!work) flow.stop();
    return std::move(work).value_or(Work{});
  };
  const auto prepare = [&](Work work) {
    try {
      if (work.prepare && !stopped) work.prepare();
    } catch (const InputError& error) {
      work.error = error.what();
    }
    return work;
  };
  std::optional<Work> held;
  const auto use_held = [&] {
    if (!held || stopped) return;
    consumer.use(*held);
    held.reset();
    stopped = observer.stop_requested();
  };
  const auto use = [&](Work work) {
    use_held();
    const bool waits = work.needs_next;
    held = std::move(work);
    if (!waits) use_held();
  };
  const auto stages = tbb::make_filter<void, Work>(tbb::filter_mode::serial_in_order, read) &
                      tbb::make_filter<Work, Work>(tbb::filter_mode::parallel, prepare) &
                      tbb::make_filter<Work, void>(tbb::filter_mode::serial_in_order, use);
  // Waiting is done outside the pipeline. Inside, it would take a thread from the frames in hand, and might
  // take the very one that is in the middle of tracking.
  do {
    tbb::parallel_pipeline(source.live() ? kLiveFramesInFlight : ahead, stages);
  } while (!stopped && source.wait_for_more());
  use_held();
  return std::move(consumer).finish(stopped);
}

}  // namespace cairn
