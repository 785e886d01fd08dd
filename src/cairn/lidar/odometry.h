#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cairn/lidar/motion_model.h"
#include "cairn/lidar/steadying.h"
#include "cairn/map/local_map.h"
#include "cairn/map/registration.h"
#include "cairn/motion/motion_aid.h"

namespace cairn {

struct Tracking {
  std::string lost;                          ///< The reason, or empty if the scan was tracked.
  Pose odom_from_sensor = Pose::Identity();  ///< At the middle of the sweep.
  Registration registration;                 ///< Its pose is in the local field's frame.
  bool first = false;                        ///< It began the map, so nothing is known of its motion.
  bool widened = false;                      ///< The prediction failed, and a search was needed.

  /// With an IMU, the copy of the scan that was registered, and the motion that had been taken out of it.
  std::shared_ptr<const PreparedScan> steadied;
  SweepMotion steadying;

  [[nodiscard]] const PreparedScan& scan_or(const PreparedScan& given) const {
    return steadied ? *steadied : given;
  }

  /// The whole motion during the sweep.
  [[nodiscard]] SweepMotion motion() const {
    const SweepMotion& found = registration.pose.motion;
    return {found.velocity + steadying.velocity, found.acceleration + steadying.acceleration};
  }
};

/// Scan-to-field odometry.
class Odometry {
 public:
  Odometry(const Scales& scales, const Options& options, const Decoder& decoder = shipped_decoder());

  /// Finds the scan's pose. The first scan defines the odometry frame.
  Tracking track(const PreparedScan& scan, const MotionAid& aid = {});

  /// Writes a tracked scan into the local map, and returns the points that leave it.
  std::vector<AnchoredPoint> map(const PreparedScan& scan, const Tracking& tracking);

  [[nodiscard]] const LocalMap& local_map() const { return map_; }
  LocalMap& local_map() { return map_; }

  /// The first sweep's motion, which is known only once the second is tracked.
  [[nodiscard]] const SweepMotion& first_motion() const { return first_motion_; }

 private:
  /// `steadying` is null unless the scan went through it.
  [[nodiscard]] Tracking search(const PreparedScan& scan, const std::optional<Forecast>& forecast,
                                const Steadying* steadying = nullptr) const;
  Tracking track_second(const PreparedScan& scan, const std::optional<Forecast>& forecast);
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
