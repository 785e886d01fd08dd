#include "cairn/lidar/scales.h"

#include <algorithm>
#include <cmath>

#include "cairn/core/error.h"
#include "cairn/map/local_map.h"
#include "cairn/map/thinning.h"

namespace cairn {
namespace {

// No LiDAR on a vehicle reaches this far; a cloud that lies beyond it is in some other frame or unit.
constexpr float kFarthest = 500;

float range_at(const Points& points, double quantile) {
  std::vector<float> ranges(points.size());
  std::ranges::transform(points, ranges.begin(), [](const Eigen::Vector3f& p) { return p.norm(); });
  const auto nth =
      ranges.begin() + static_cast<std::ptrdiff_t>(quantile * static_cast<double>(ranges.size() - 1));
  std::nth_element(ranges.begin(), nth, ranges.end());
  return *nth;
}

}  // namespace

Scales derive_scales(const Scan& first, const Options& options) {
  Scan sample = limited(first, 20000);
  const float median = range_at(sample.points, 0.5);
  if (median > std::max<double>(kFarthest, options.max_range)) {
    throw InputError(
        "the points of frame {} lie about {:.0f} m from the origin, so they are not in the sensor's frame or "
        "not "
        "in metres. Export each scan as the sensor measured it.",
        first.frame, median);
  }
  sample.times.clear();
  std::erase_if(sample.points, [&](const Eigen::Vector3f& point) { return point.norm() > 1000 * median; });
  // Thinning makes the measure one of the scene, not of where the sensor packs its points.
  const float extent = range_at(thinned(sample, std::max(median / 20, 0.01F)).points, 0.9);
  const float derived = std::clamp(std::round(extent / 60 * 20) / 20, 0.15F, 0.5F);
  const float voxel = options.voxel_size > 0 ? static_cast<float>(options.voxel_size) : derived;
  const float longest = kLongestRange * voxel;
  const Scales scales{
      voxel, options.min_range > 0 ? static_cast<float>(options.min_range) : 4 * derived,
      options.max_range > 0 ? std::min(static_cast<float>(options.max_range), longest) : longest};
  if (scales.min_range >= scales.max_range) {
    throw InputError(
        "no point can be both beyond {:g} m and within {:g} m; lower --min-range, or raise --max-range or "
        "--voxel-size",
        scales.min_range, scales.max_range);
  }
  return scales;
}

}  // namespace cairn
