#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cairn/core/motion_samples.h"
#include "cairn/io/notes.h"
#include "cairn/io/time_span.h"

namespace cairn {

/// An IMU or wheel odometry, as a reader found it.
template <typename Sample>
struct MotionSource {
  std::string name;
  std::optional<Pose> sensor_from_source;  ///< Of the IMU or the base that the wheels follow, if it is known.
  TimeSpan times;

  /// Finite samples whose stamps rise, except where the clock jumped back for good; then nothing.
  std::function<std::optional<Sample>()> next;
  Stamp clock_lead{};  ///< Its clock less the frames', by calibration. Samples are handed over without it.
};

/// What a recording knows of the robot or rig that carried the tracked sensor. That sensor is the LiDAR, or
/// the left or colour camera's optical frame before rectification. Use it on the thread that reads the
/// frames.
class Platform {
 public:
  /// Null if there is none on the frames' clock.
  [[nodiscard]] const MotionSource<ImuSample>* imu() const { return imu_.source ? &*imu_.source : nullptr; }
  [[nodiscard]] const MotionSource<OdometrySample>* wheels() const {
    return wheels_.source ? &*wheels_.source : nullptr;
  }

  /// The samples not yet handed over, in order, up to the first at or after `stamp`, so that `stamp` can be
  /// interpolated. The first call reaches back 5 s. A `stamp` over 1 s before the last is a jump of the
  /// clock: the samples from before the jump are then dropped, and none from after it come earlier.
  MotionSamples samples_until(Stamp stamp);

  /// The pose of a named frame, such as `base_link`, in the sensor's. Refuses a frame that is not fixed to
  /// it.
  [[nodiscard]] Pose sensor_from(const std::string& frame) const;

  /// For readers. A source whose times never meet those of the `frames` is set aside, with a note.
  /// Acceleration in g becomes m/s².
  void add(MotionSource<ImuSample> source, const TimeSpan& frames, Notes& notes);
  void add(MotionSource<OdometrySample> source, const TimeSpan& frames, Notes& notes);
  void set_frames(std::function<Pose(const std::string&)> lookup) { lookup_ = std::move(lookup); }

 private:
  template <typename Sample>
  struct Feed {
    std::optional<MotionSource<Sample>> source;
    std::optional<Sample> waiting;
    std::optional<Stamp>
        passed;  ///< The stamp of the sample before `waiting`, unless the clock jumped there.
    std::size_t jumps = 0;

    std::vector<Sample> take(const TimeSpan& wanted, std::size_t frame_jumps);
  };

  Feed<ImuSample> imu_;
  Feed<OdometrySample> wheels_;
  std::optional<Stamp> asked_;
  std::size_t jumps_ = 0;
  std::function<Pose(const std::string&)> lookup_;
};

}  // namespace cairn
