#pragma once

#include "cairn/vision/measurement.h"

namespace cairn {

/// What calibration files leave out, and bundle adjustment finds.
struct SelfCalibration {
  double readout = 0;  ///< Seconds that a rolling shutter takes from the first row to the last.

  /// In 1/m. A stereo rig that is bent by a hundredth of a degree has one that matters. A depth camera's does
  /// not, and blur would pass for one and spoil the scale.
  double depth_bias = 0;
  bool finds_bias = true;

  /// Seconds for which the shutter is open, as the blur of patches shows. With 0, tracking ignores blur.
  double shutter = 0;

  [[nodiscard]] Measurement corrected(Measurement measurement) const {
    measurement.inverse_depth -= static_cast<float>(depth_bias);
    return measurement;
  }
};

}  // namespace cairn
