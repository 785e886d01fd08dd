#include "cairn/run/view_feed.h"

#include <atomic>

#include "cairn/core/error.h"
#include "cairn/core/stopwatch.h"

namespace cairn {
namespace {

// Enough to keep a second thread busy while a keyframe is mapped.
constexpr std::size_t kViewsInFlight = 12;

}  // namespace

FeedReport feed(CameraRecording& recording, const Extractor& extractor, MotionAid& aid, Observer& observer,
                const std::function<const FrameLog&(const std::shared_ptr<const View>&)>& consume) {
  std::atomic<double> reading = 0;
  std::atomic<double> extracting = 0;
  const Rig rig = recording.rig();
  FeedReport report = pump(recording.size(), kViewsInFlight, observer, [&]() -> std::optional<Work> {
    std::optional<PendingFrame> pending;
    try {
      pending = recording.next();
    } catch (const InputError& error) {
      return Work{.error = error.what()};
    }
    if (!pending) return std::nullopt;
    const auto view = std::make_shared<std::shared_ptr<const View>>();
    const auto prepare = [&, view, decode = std::move(pending->decode)] {
      Stopwatch watch;
      Frame frame = decode();
      reading += watch.lap();
      *view = std::make_shared<View>(std::move(frame), rig, extractor);
      extracting += watch.lap();
    };
    const auto use = [&, view,
                      samples = recording.platform().samples_until(pending->stamp)]() -> const FrameLog& {
      aid.add(samples);
      return consume(*view);
    };
    return Work{.notes = recording.notes(), .prepare = prepare, .use = use};
  });
  report.stages = {{"reading", reading}, {"features", extracting}};
  return report;
}

}  // namespace cairn
