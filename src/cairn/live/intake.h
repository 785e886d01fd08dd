#pragma once

#include "cairn/core/frame_slice.h"
#include "cairn/core/stopwatch.h"
#include "cairn/live/pairing.h"
#include "cairn/live/sensors.h"

namespace cairn::live {

/// Hands what waits in the sensors' trays to a stream.
class Intake {
 public:
  Intake(Sensors sensors, Stream& stream, const Options& options);

  /// Hands over all samples and at most one frame. False if there was no frame.
  bool step();

  /// Whether `Options::frames` chooses no more.
  [[nodiscard]] bool done() const { return slice_.ends_before(next_frame_); }

  /// Hands over the rest, and notes the totals.
  void finish();

 private:
  void push_samples();
  void count_missing(std::size_t frames);
  void push_frame(const Arrival& arrival);
  [[nodiscard]] Images images_of(const Arrival& arrival) const;
  void skip(const Tray& tray, const InputError& error);
  void tell_notes();

  Sensors sensors_;
  Stream& stream_;
  FrameSlice slice_;
  bool colour_;
  bool catching_up_ = true;  ///< With the frames that came while the sensors were chosen.
  Stopwatch since_start_;
  Notes notes_;
  std::size_t told_ = 0;
  std::size_t next_frame_ = 0;
  std::size_t missing_ = 0;
  std::size_t alone_ = 0;
  std::size_t unreadable_ = 0;
  bool pushed_ = false;
};

}  // namespace cairn::live
