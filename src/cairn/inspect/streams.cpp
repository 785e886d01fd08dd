#include "cairn/inspect/streams.h"

#include <fmt/core.h>

#include "cairn/core/text.h"
#include "cairn/io/stamp_text.h"

namespace cairn {

ScanSummary summarise_scan(const Cloud& cloud, Stamp stamp) {
  Notes unheard;
  const Scan scan = decode_cloud(cloud, stamp, unheard);
  ScanSummary summary{.fields = {}, .points = scan.points.size()};
  for (const Field& field : cloud.fields) {
    summary.fields.push_back(
        fmt::format("{} {}{}", excerpt(field.name), "iuf"[field.type.kind], field.type.size));
  }
  if (!scan.times.empty()) {
    const auto [first, last] = std::ranges::minmax(scan.times);
    summary.sweep_s = double{last} - first;
  }
  return summary;
}

Gaps find_gaps(std::span<const Stamp> stamps) {
  std::vector<double> seconds(stamps.size());
  std::ranges::transform(stamps, seconds.begin(), to_seconds);
  const double usual = median_step(seconds);
  Gaps gaps{.checked = stamps.size()};
  for (std::size_t i = 1; i < seconds.size(); ++i) {
    const double step = seconds[i] - seconds[i - 1];
    if (step <= 2.5 * usual) continue;
    ++gaps.count;
    gaps.longest_s = std::max(gaps.longest_s, step);
  }
  return gaps;
}

}  // namespace cairn
