#pragma once

#include <deque>

#include "cairn/vision/tracking.h"

namespace cairn {

/// Finds how long a camera's shutter stays open, which recordings do not say. Where a landmark now moves
/// faster than when its patch was taken, it tries which smear makes the two look most alike.
class ShutterTimer {
 public:
  /// `velocity` is the camera's, per second.
  void observe(const LandmarkMap& map, const View& view, const Fix& fix, const Twist& velocity);

  /// 0 until there is evidence. It follows a change within some twenty frames of fast motion.
  [[nodiscard]] double seconds() const;

 private:
  struct Sample {
    float seconds;
    float speed;  ///< Pixels a second. The faster, the finer the measure.
  };

  std::deque<Sample> samples_;
};

}  // namespace cairn
