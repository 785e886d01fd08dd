#pragma once

#include <vector>

#include "cairn/core/frame.h"

namespace cairn {

/// A frame's colours, or else its greys, at several sizes, so that a sample can stand for an area.
class ColourPyramid {
 public:
  explicit ColourPyramid(const Frame& frame);

  [[nodiscard]] bool empty() const { return levels_.empty(); }

  /// The level for samples that are `spacing` pixels apart.
  [[nodiscard]] int level_for(float spacing) const;

  /// In sRGB levels, at a pixel of the full image. Beyond the border, the colour there goes on.
  [[nodiscard]] Eigen::Array3f sample(int level, const Eigen::Vector2f& pixel) const;

 private:
  std::vector<ColourImage> levels_;
};

}  // namespace cairn
