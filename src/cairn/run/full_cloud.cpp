#include "cairn/run/full_cloud.h"

#include "cairn/core/error.h"
#include "cairn/lidar/preprocess.h"

namespace cairn {

void write_full_cloud(Recording& recording, const Outcome& outcome, const Scales& scales,
                      const Options& options, CloudWriter& writer) {
  const std::vector<FrameLog>& frames = outcome.log.frames;
  std::vector<Eigen::Vector3d> placed;
  for (std::size_t i = 0; i < frames.size();) {
    std::optional<Scan> scan;
    try {
      scan = recording.next();
    } catch (const InputError&) {
      continue;  // The first pass skipped it too, and said why.
    }
    if (!scan) break;
    while (i < frames.size() && frames[i].frame < scan->frame) ++i;
    if (i == frames.size() || frames[i].frame != scan->frame || !frames[i].lost.empty()) continue;
    const SweepPose& sweep = outcome.sweeps[i];
    placed.clear();
    const Scan kept = cleaned(std::move(*scan), scales, options);
    for (const Eigen::Vector3f& point : deskewed(kept, sweep.motion)) {
      placed.push_back(sweep.field_from_sensor * point.cast<double>());
    }
    writer.add(placed, {}, kept.labels);
  }
  writer.finish();
}

}  // namespace cairn
