#include "cairn/run/view_feed.h"

#include <atomic>
#include <utility>

namespace cairn {
namespace {

// Enough to keep a second thread busy while a keyframe is mapped.
constexpr std::size_t kViewsInFlight = 12;

// A view's place in the queue. It stays empty if the frame cannot be read.
struct Slot {
  std::shared_ptr<View> view;
  std::shared_ptr<Slot> next;
};

}  // namespace

FeedReport feed(CameraRecording& recording, const Extractor& extractor, bool neighbours, Observer& observer,
                const Consume<std::shared_ptr<const View>>& consume) {
  std::atomic<double> decoding = 0;
  std::atomic<double> extracting = 0;
  const Rig rig = recording.rig();
  std::shared_ptr<Slot> newest;
  std::shared_ptr<const View> used;
  FeedReport report = pump(recording, kViewsInFlight, observer, [&](PendingFrame pending, bool follows) {
    const auto slot = std::make_shared<Slot>();
    if (neighbours && follows) newest->next = slot;
    newest = slot;
    const auto prepare = [&, slot, decode = std::move(pending.decode)] {
      Stopwatch watch;
      Frame frame = decode();
      decoding += watch.lap();
      slot->view = std::make_shared<View>(std::move(frame), rig, extractor);
      extracting += watch.lap();
    };
    const auto use = [&, slot,
                      samples = recording.platform().samples_until(pending.stamp)]() -> const FrameLog& {
      slot->view->previous = used;
      if (slot->next) slot->view->next = slot->next->view;
      const FrameLog& log = consume(slot->view, samples);
      used = slot->view;
      return log;
    };
    return Work{.notes = recording.notes(), .prepare = prepare, .use = use, .needs_next = neighbours};
  });
  report.stages.front().seconds += decoding;
  report.stages.push_back({"features", extracting});
  return report;
}

}  // namespace cairn
