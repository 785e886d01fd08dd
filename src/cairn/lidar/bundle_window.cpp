#include "cairn/lidar/bundle_window.h"

#include <utility>

#include "cairn/core/parallel.h"

namespace cairn {
namespace {

constexpr std::size_t kWindow = 10;
constexpr int kRounds = 2;

}  // namespace

std::vector<BundleWindow::Refined> BundleWindow::add(std::size_t tag, const PreparedScan& scan,
                                                     const Tracking& tracking, LocalMap& map) {
  scans_.push_back({scan.frame, scan.stamp, deskewed(scan.tracking, tracking.registration.pose.motion), {}});
  poses_.push_back({tag, tracking.odom_from_sensor});
  if (scans_.size() < kWindow) return {};

  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; round > 0 && i < scans_.size(); ++i)
      map.refit(scans_[i].points, poses_[i].odom_from_sensor);
    tbb::parallel_for(std::size_t{0}, scans_.size(), [&](std::size_t i) {
      const Pose start = map.odom_from_field().inverse() * poses_[i].odom_from_sensor;
      const Registration result =
          register_scan(map.field(), scans_[i], {start, {}}, {.field_from_sensor = start, .fresh = true});
      if (result.converged)
        poses_[i].odom_from_sensor = map.odom_from_field() * result.pose.field_from_sensor;
    });
  }
  scans_.clear();
  return std::exchange(poses_, {});
}

}  // namespace cairn
