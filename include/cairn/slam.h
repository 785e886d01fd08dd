#pragma once

#include "cairn/frames.h"
#include "cairn/run.h"

namespace cairn::api {

struct Sensors {
  std::optional<Camera> camera{};

  /// With either, a frame is held until a sample from after its end has been added, or two more frames. The
  /// options `imu_pose` and `odometry_pose` give their mountings.
  bool imu = false;
  bool wheels = false;

  /// Drop the oldest frame when Cairn is behind, instead of waiting. Results then depend on timing.
  bool live = false;
};

/// The path and the map so far, thinned.
struct Preview {
  std::vector<Vector> path;
  std::vector<Vector> points;
};

/// Takes frames one by one, and works on them on its own threads while the caller gets the next. It gives
/// the result that `run` gives for the same frames. Any thread may call it.
///
/// A fault that shows only during that work, such as a calibration for other images, is thrown by the next
/// call that adds a frame, waits or finishes.
class CAIRN_PUBLIC Slam {
 public:
  explicit Slam(const Settings& settings = {}, const Sensors& sensors = {});

  /// If not finished, it drops the frames that wait, and writes the rest to the output folder, if any.
  ~Slam();
  Slam(Slam&&) noexcept;
  Slam& operator=(Slam&&) noexcept;

  /// They wait while 16 frames are queued. Without times, frames are 0.1 s apart from 0. A frame whose time
  /// repeats the last, or is up to 1 s before it, is skipped.
  void add(const Scan& scan, std::optional<Time> time = {});
  void add(const Images& images, std::optional<Time> time = {});

  /// In rad/s and m/s², in the IMU's frame. At rest the acceleration points up.
  void add_imu(const Vector& angular_velocity, const Vector& acceleration, Time time);
  void add_wheels(const Pose& odom_from_base, Time time);

  /// Of the last frame that is tracked by now; nothing before the first.
  [[nodiscard]] std::optional<Estimate> latest() const;

  /// The same, once all frames added so far are done.
  std::optional<Estimate> wait();

  [[nodiscard]] Preview preview(std::size_t most_points) const;

  /// Applies all loops, writes the files, if any, and returns the result. It then takes no more.
  Result finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cairn::api
