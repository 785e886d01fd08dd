#pragma once

#include "cairn/core/camera.h"
#include "cairn/core/image.h"

namespace cairn {

/// Resamples any camera's images to the one camera that the network knows.
class RoadView {
 public:
  static constexpr int kWidth = 320;
  static constexpr int kHeight = 96;
  static constexpr double kFocal = 200;

  explicit RoadView(const Camera& camera);

  /// Grey values in [0, 1], less their mean. Where the camera sees nothing, its border is repeated.
  [[nodiscard]] Image<float> resample(const GreyImage& image) const;

 private:
  Eigen::Array2i block_;  ///< So many pixels are first averaged into one.
  Eigen::Array2i first_;  ///< The blocks that are needed.
  Eigen::Array2i count_;
  Image<std::array<std::int16_t, 2>> sources_;  ///< Among those, in OpenCV's fixed-point form.
  Image<std::uint16_t> fractions_;
};

}  // namespace cairn
