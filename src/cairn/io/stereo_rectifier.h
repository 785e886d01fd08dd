#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "cairn/core/frame.h"
#include "cairn/core/pose.h"

namespace cairn {

/// Turns both cameras to look the same way, square to the baseline, and removes their distortion.
class StereoRectifier {
 public:
  /// Refuses cameras that are in one place, swapped, above one another, or that share no view.
  StereoRectifier(const Camera& left, const Camera& right, const Pose& left_from_right);

  /// As wide a view as leaves no pixel blank, at the left camera's size.
  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] bool needed() const { return !maps_[0].whole.empty(); }

  void apply(Frame& frame) const;

 private:
  /// Where each pixel comes from, in OpenCV's fixed point.
  struct Map {
    cv::Mat whole;
    cv::Mat fraction;
  };

  Rig rig_;
  std::array<Map, 2> maps_;
};

/// Refuses a rectified pair in which things lie further right in the right image.
void check_left_and_right(const GreyImage& left, const GreyImage& right);

}  // namespace cairn
