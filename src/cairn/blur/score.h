#pragma once

#include <Eigen/Core>
#include <deque>

#include "cairn/core/run_log.h"

namespace cairn {

/// One number for each of an image's 7 × 7 blocks.
using Blocks = Eigen::Array<float, 7, 7>;

/// From Vollath's autocorrelation over the grey variance, so that neither contrast nor noise changes it much.
Blocks block_sharpness(const GreyImage& image);

/// The stronger half of each block's AKAZE points, counted in a small copy of the image.
Blocks block_weights(const GreyImage& image);

/// Scores a recording's frames, in order, against the sharp ones before them.
class BlurGauge {
 public:
  /// `half` is the frame at half its size.
  BlurLog judge(const GreyImage& half);

 private:
  Blocks weights_ = Blocks::Zero();  ///< They are the dear part, so they serve several frames.
  int weights_left_ = 0;             ///< Frames.
  bool suspect_ = false;
  std::deque<float> recent_;
};

}  // namespace cairn
