#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cairn/io/calibration.h"
#include "cairn/io/raw_image.h"
#include "cairn/run/job.h"

namespace cairn {

constexpr std::chrono::milliseconds kWhileBlockedEvery{50};

/// An IMU or wheels whose samples will be pushed.
struct Mount {
  std::string name;
  std::optional<Pose> sensor_from_source{};  ///< The options, and for an IMU the calibration, outrank it.
};

struct StreamSetup {
  std::optional<Calibration> calibration{};  ///< For images. Unset: the file that `Options::calib` names.
  std::optional<Mount> imu{};
  std::optional<Mount> wheels{};
  std::function<Pose(const std::string&)> sensor_from{};  ///< See Platform. Called on the job's thread.

  std::size_t capacity = 4;  ///< Frames that may wait to be read.

  /// For a sensor that cannot wait. A full queue then drops its oldest frame instead of blocking, and a frame
  /// waits no longer than `patience` for the samples that cover it.
  bool live = false;
  std::chrono::milliseconds patience{20};

  /// Called every kWhileBlockedEvery on a thread that is blocked in the stream. It may throw, and the stream
  /// stays usable.
  std::function<void()> while_blocked{};
};

/// What a rig saw at one moment. The first frame's images and `Options::mode` decide the mode.
struct Images {
  Stamp stamp{};
  RawImage first{};  ///< Of the left, colour or only camera.
  RawImage right{};
  RawImage depth{};
  std::optional<Stamp> depth_stamp{};

  /// If set, it fills in the three images later, on any thread, and only if the frame is not dropped. If it
  /// throws InputError, the frame is skipped with a note.
  std::function<void(Images&)> decode{};
};

/// Loads the map and checks the output folder, which could otherwise fail only once the sensor is running.
Job checked_for_pushing(Job job, Task task);

/// A job that is handed its frames. It runs on a thread of its own, sleeps while there are none, and unless
/// it is `live` gives the bytes that a recording of the same frames gives. Any thread may call it.
///
/// With an IMU or wheels, a frame is held until a sample from after its end has come, or two more frames.
/// The job's errors are thrown by the next call that pushes, waits or finishes.
class Stream {
 public:
  /// Loads the map and checks the output folder at once. `job.open` is unused, and `job.cloud` is refused.
  /// The observer hears a `total` of 0, and must outlive the stream.
  Stream(Job job, Task task, StreamSetup setup, Observer& observer);

  /// If not finished, it drops the waiting frames and writes the results so far, ignoring errors.
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Frames are numbered as they are pushed, and must all be of one kind. One whose stamp repeats the last,
  /// or is up to 1 s before it, is skipped. After the observer has stopped the job, all are ignored.
  void push(Scan scan);
  void push(Images images);

  /// These never block. Samples are ignored if they are not finite, or their source is not in the setup.
  void push(const ImuSample& sample);
  void push(const OdometrySample& sample);

  /// Something that the caller inferred, for the observer and the summary. Each text is told once.
  void note(std::string text);

  /// Frames that never arrived. They take their numbers, and count as dropped.
  void miss(std::size_t frames);

  /// The frames dropped so far. `RunLog::dropped` gives the same at the end.
  [[nodiscard]] std::size_t dropped() const;

  /// Returns once the frames so far are done, with the samples that there are. Under `deblur=auto` the last
  /// still waits for the next.
  void wait();

  /// Does the waiting frames, concludes and writes the files. It returns only once. Refuses a stream of no
  /// frames.
  Outcome finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cairn
