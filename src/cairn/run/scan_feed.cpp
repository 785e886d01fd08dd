#include "cairn/run/scan_feed.h"

#include "cairn/io/in_file.h"

namespace cairn {
namespace {

constexpr std::size_t kScansInFlight = 4;

}  // namespace

FeedReport feed(const std::string& name, Recording& recording, Preprocessor& preprocess, Observer& observer,
                const Consume<PreparedScan>& consume) {
  StageTime thinning{"thinning"};
  std::size_t empty = 0;
  FeedReport report = pump(recording, kScansInFlight, observer, [&](Scan scan, bool /*follows*/) {
    const Stopwatch watch;
    PreparedScan prepared = in_file(name, [&] { return preprocess(std::move(scan)); });
    thinning.seconds += watch.seconds();
    const Stamp end = std::max(prepared.stamp, prepared.tracking.stamp + from_seconds(prepared.half_sweep));
    MotionSamples samples = recording.platform().samples_until(end);
    Work work{.notes = recording.notes()};
    work.use = [&, ready = std::move(prepared), samples = std::move(samples)]() -> const FrameLog& {
      empty += ready.usable() ? 0 : 1;
      return consume(ready, samples);
    };
    const std::optional<Scales>& scales = preprocess.scales();
    work.usable = scales.has_value();
    if (scales) {
      work.notes.push_back(fmt::format("voxels of {:.3g} m; points from {:.3g} to {:.3g} m away",
                                       scales->voxel_size, scales->min_range, scales->max_range));
    }
    return work;
  });

  if (!report.started) {
    throw InputError(
        "{}: no scan has {} points within range; check that the clouds are in metres and in the sensor's "
        "frame, or set --voxel-size, --min-range and --max-range",
        name, kFewestPoints);
  }
  if (empty > 0) report.tell(observer, fmt::format("scans skipped as empty or nearly so: {}", empty));
  report.stages.push_back(thinning);
  return report;
}

}  // namespace cairn
