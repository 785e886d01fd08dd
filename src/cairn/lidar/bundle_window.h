#pragma once

#include <vector>

#include "cairn/lidar/odometry.h"

namespace cairn {

/// Local bundle adjustment. A scan is first registered to what came before it; once later scans are in the
/// map too, its pose and the features that it touches are refined together, by steps on each in turn.
class BundleWindow {
 public:
  struct Refined {
    std::size_t tag;
    Pose odom_from_sensor;
  };

  /// Takes a scan that has just been mapped. Whenever the window is full, adjusts it and returns its poses.
  std::vector<Refined> add(std::size_t tag, const PreparedScan& scan, const Tracking& tracking,
                           LocalMap& map);

 private:
  std::vector<Scan> scans_;  ///< Deskewed.
  std::vector<Refined> poses_;
};

}  // namespace cairn
