#pragma once

#include "cairn/motion/forecast.h"
#include "cairn/vision/tracking.h"

namespace cairn {

/// Follows a camera from view to view, forward or backward in time.
class Tracker {
 public:
  /// Starts from a view whose pose is known.
  Tracker(Stamp stamp, const Pose& camera_from_world, std::vector<LandmarkId> seen)
      : stamp_(stamp), camera_from_world_(camera_from_world), seen_(std::move(seen)) {}

  /// The best that it finds, searching ever wider. The caller checks whether that holds.
  [[nodiscard]] Fix track(const LandmarkMap& map, const View& view,
                          const std::optional<Forecast>& forecast = {}) const;

  /// The same from a pose that another sensor gave.
  [[nodiscard]] Fix track_with(const LandmarkMap& map, const View& view, const CameraPrior& prior) const;

  /// Whether a view is so near the last in time that the step between them shows how the camera moves.
  [[nodiscard]] bool is_near(Stamp stamp) const;

  [[nodiscard]] bool trusts(Stamp stamp, const Fix& fix) const {
    return is_near(stamp) ? fix.holds() : fix.holds_from_afar();
  }

  void accept(Stamp stamp, const Fix& fix);

  /// The last view has become a keyframe, and may have been moved. `stretch` is the change of its unit.
  void follow(const Vantage& keyframe, double stretch);

  /// At a constant velocity, where no forecast knows better.
  [[nodiscard]] Pose predict(Stamp stamp, const std::optional<Forecast>& forecast = {}) const;
  [[nodiscard]] const Pose& camera_from_world() const { return camera_from_world_; }

  /// Per second, in the camera's frame.
  [[nodiscard]] const Twist& velocity() const { return velocity_; }

 private:
  [[nodiscard]] Twist velocity_to(Stamp stamp, const Fix& fix) const;

  Stamp stamp_;
  Pose camera_from_world_;
  std::vector<LandmarkId> seen_;
  Twist velocity_ = Twist::Zero();
  double interval_ = 0;  ///< Seconds over which the velocity was measured.
  double usual_share_ = 1;
};

}  // namespace cairn
