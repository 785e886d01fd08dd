#pragma once

#include "cairn/core/frame.h"
#include "cairn/motion/motion_aid.h"
#include "cairn/run/job.h"
#include "cairn/slam/outcome.h"

namespace cairn {

/// The robot or rig that carried a job's sensor: its IMU and wheels, and the frame that poses are wanted in.
class Carrier {
 public:
  /// `rig` is null for a LiDAR. Throws InputError for a base frame that the recording lacks.
  Carrier(const Job& job, const Platform& platform, const Rig* rig);

  /// With the recording's sources, and no samples yet.
  [[nodiscard]] const MotionAid& aid() const { return aid_; }

  [[nodiscard]] Pose sensor_from_base() const { return sensor_from_base_.value_or(Pose::Identity()); }

  /// Levels the results by the IMU, makes them the base's, and notes what became of each source.
  [[nodiscard]] Outcome finish(Outcome outcome, const MotionAid& aid) const;

 private:
  MotionAid aid_;
  Pose tracked_from_sensor_ = Pose::Identity();  ///< The turn of a rectified camera.
  std::optional<Pose> sensor_from_base_;
  bool own_origin_;
};

}  // namespace cairn
