#pragma once

#include <optional>

#include "cairn/lidar/scales.h"

namespace cairn {

/// A scan ready for odometry. Both copies have their times measured from the middle of the sweep.
struct PreparedScan {
  std::size_t frame = 0;
  Stamp stamp{};
  Scales scales{};
  Scan mapping;
  Scan tracking;

  float half_sweep = 0;  ///< Seconds; 0 without point times.

  [[nodiscard]] bool usable() const { return tracking.points.size() >= kFewestPoints / 2; }
};

/// Keeps the points within range, corrects their elevation, and restamps the scan at the middle of its sweep.
/// With a `thinning` voxel in metres, keeps one point in each.
Scan cleaned(Scan scan, const Scales& scales, const Options& options, float thinning = 0);

PreparedScan prepare(Scan scan, const Scales& scales, const Options& options);

/// Prepares the scans of one recording, at the scales of the first that has enough points.
class Preprocessor {
 public:
  explicit Preprocessor(Options options) : options_(std::move(options)) {}

  PreparedScan operator()(Scan scan);

  [[nodiscard]] const std::optional<Scales>& scales() const { return scales_; }

 private:
  Options options_;
  std::optional<Scales> scales_;
};

}  // namespace cairn
