#pragma once

#include <map>
#include <mutex>

#include "cairn/core/estimate.h"
#include "cairn/core/motion_samples.h"
#include "cairn/run/progress.h"
#include "cairn/slam/placement.h"

namespace cairn {

/// Turns an estimator's poses, each in a run and a piece of its own, into one odometry frame and one world.
class Present final : public Progress {
 public:
  using Sketcher = std::function<Sketch(const SketchLimits&)>;

  struct Setup {
    Pose sensor_from_base = Pose::Identity();
    std::optional<Pose> sensor_from_imu{};
    bool loaded_map = false;
  };

  Present(const Setup& setup, Sketcher sketcher) : setup_(setup), sketcher_(std::move(sketcher)) {}

  /// Keeps `sketch` waiting. Hold it while the estimator changes, and for the two calls below.
  [[nodiscard]] std::unique_lock<std::mutex> hold() const;

  void add(const MotionSamples& samples);
  const Estimate& add(const Placement& placement);

  /// The estimator is about to go.
  void close();

  [[nodiscard]] Sketch sketch(std::size_t most_poses, std::size_t most_points) const override;

 private:
  [[nodiscard]] Pose sensor_from_base() const;

  Setup setup_;
  Sketcher sketcher_;
  mutable std::mutex turnstile_;  ///< Without it, a busy job takes `mutex_` back before a waiter wakes.
  mutable std::mutex mutex_;
  Estimate latest_;
  Eigen::Vector3d up_ = Eigen::Vector3d::Zero();  ///< In the sensor's frame, at any length.
  std::optional<int> run_;
  Pose odom_from_run_ = Pose::Identity();
  std::map<KeyframeId, Pose> world_from_piece_;
};

}  // namespace cairn
