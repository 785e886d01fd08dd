#pragma once

#include <optional>
#include <string>

#include "cairn/lidar/motion_model.h"
#include "cairn/lidar/preprocess.h"
#include "cairn/map/local_map.h"
#include "cairn/map/registration.h"

namespace cairn {

struct Tracking {
  std::string lost;                          ///< The reason, or empty if the scan was tracked.
  Pose odom_from_sensor = Pose::Identity();  ///< At the middle of the sweep.
  Registration registration;                 ///< Its pose is in the local field's frame.
  bool first = false;                        ///< It began the map, so nothing is known of its motion.
  bool widened = false;                      ///< The prediction failed, and a search was needed.
};

/// Scan-to-field odometry.
class Odometry {
 public:
  Odometry(const Scales& scales, const Options& options, const Decoder& decoder = shipped_decoder());

  /// Finds the scan's pose. The first scan defines the odometry frame.
  Tracking track(const PreparedScan& scan);

  /// Writes a tracked scan into the local map, and returns the points that leave it.
  std::vector<AnchoredPoint> map(const PreparedScan& scan, const Tracking& tracking);

  [[nodiscard]] const LocalMap& local_map() const { return map_; }
  LocalMap& local_map() { return map_; }

  /// The first sweep's motion, which is known only once the second is tracked.
  [[nodiscard]] const SweepMotion& first_motion() const { return first_motion_; }

 private:
  [[nodiscard]] Tracking search(const PreparedScan& scan) const;
  Tracking track_second(const PreparedScan& scan);
  [[nodiscard]] bool convincing(const Registration& registration) const;

  bool filter_moving_;
  LocalMap map_;
  MotionModel motion_;
  std::optional<Scan> first_;
  SweepMotion first_motion_;
  double usual_score_ = 0;
  double usual_consistency_ = 0;
};

}  // namespace cairn
