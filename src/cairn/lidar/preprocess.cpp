#include "cairn/lidar/preprocess.h"

#include <cmath>

#include "cairn/core/pose_text.h"
#include "cairn/map/thinning.h"

namespace cairn {
namespace {

// Bounds on the work for one scan, whatever the sensor and scene.
constexpr std::size_t kMostMappingPoints = 60000;
constexpr std::size_t kMostTrackingPoints = 4000;
constexpr std::size_t kEnoughTrackingPoints = 2000;

void crop(Scan& scan, const Scales& scales, const std::optional<Eigen::AlignedBox3f>& body) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    const float squared = scan.points[i].squaredNorm();
    scan.points[kept] = scan.points[i];
    if (!scan.times.empty()) scan.times[kept] = scan.times[i];
    if (!scan.labels.empty()) scan.labels[kept] = scan.labels[i];
    kept += static_cast<std::size_t>(squared >= scales.min_range * scales.min_range &&
                                     squared <= scales.max_range * scales.max_range &&
                                     !(body && body->contains(scan.points[i])));
  }
  scan.points.resize(kept);
  if (!scan.times.empty()) scan.times.resize(kept);
  if (!scan.labels.empty()) scan.labels.resize(kept);
}

void raise_elevation(Points& points, double degrees) {
  const auto sine = static_cast<float>(std::sin(degrees * kDegree));
  const auto cosine = static_cast<float>(std::cos(degrees * kDegree));
  for (Eigen::Vector3f& point : points) {
    const float level = point.head<2>().norm();
    if (level == 0) continue;
    point.head<2>() *= cosine - sine * point.z() / level;
    point.z() = cosine * point.z() + sine * level;
  }
}

void centre_times(Scan& scan) {
  if (scan.times.empty()) return;
  const auto [first, last] = std::ranges::minmax(scan.times);
  const float middle = (first + last) / 2;
  for (float& time : scan.times) time -= middle;
  scan.stamp += from_seconds(middle);
}

}  // namespace

Scan cleaned(Scan scan, const Scales& scales, const Options& options, float thinning) {
  if (!options.deskew) scan.times.clear();
  crop(scan, scales, parse_box(options.crop_box));
  centre_times(scan);
  if (thinning > 0) scan = thinned(scan, thinning);
  if (options.elevation_offset != 0) raise_elevation(scan.points, options.elevation_offset);
  return scan;
}

PreparedScan prepare(Scan scan, const Scales& scales, const Options& options) {
  PreparedScan prepared{scan.frame, scan.stamp, scales, {}, {}};
  prepared.mapping = cleaned(std::move(scan), scales, options, scales.voxel_size / 2);
  if (prepared.mapping.points.size() > kMostMappingPoints)
    prepared.mapping = limited(prepared.mapping, kMostMappingPoints);
  for (const float time : prepared.mapping.times)
    prepared.half_sweep = std::max(prepared.half_sweep, std::abs(time));
  for (const float voxels : {2.0F, 1.4F, 1.0F, 0.5F}) {
    prepared.tracking = thinned(prepared.mapping, voxels * scales.voxel_size);
    if (prepared.tracking.points.size() >= kEnoughTrackingPoints) break;
  }
  prepared.tracking = limited(prepared.tracking, kMostTrackingPoints);
  return prepared;
}

PreparedScan Preprocessor::operator()(Scan scan) {
  if (scan.points.size() < kFewestPoints) return {scan.frame, scan.stamp, {}, {}, {}};
  const Scales scales = scales_ ? *scales_ : derive_scales(scan, options_);
  PreparedScan prepared = prepare(std::move(scan), scales, options_);
  if (prepared.usable()) scales_ = scales;
  return prepared;
}

}  // namespace cairn
