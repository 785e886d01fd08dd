#pragma once

#include "cairn/dense/colour_pyramid.h"
#include "cairn/dense/depth_grid.h"
#include "cairn/map/colour.h"
#include "cairn/map/neural_point.h"

namespace cairn {

/// What one keyframe can tell about colours.
struct ColourView {
  const DepthGrid& grid;
  const PointImage& points;
  ColourPyramid image;
  float voxel_size;
};

/// The mean colours seen so far at a square of spots on a neural point's plane.
class Swatch {
 public:
  static constexpr int kSide = 5;
  static constexpr int kSpots = kSide * kSide;

  /// In voxels, in the point's frame.
  static Eigen::Vector2f spot(int index);

  /// Adds a view of `point`, which is in the camera's frame and shows at `pixel`. Near and square views count
  /// for more, and spots that are hidden or off the surface for nothing.
  void add(const ColourView& view, const NeuralPoint& point, const Eigen::Vector2f& pixel);

 private:
  friend class ColourEncoder;
  static constexpr float kSteps = 256;  // To a level.

  Eigen::Array<std::uint16_t, 3, kSpots> colours_ = decltype(colours_)::Constant(128 * kSteps);
  float weight_ = 0;
};

/// Finds the feature that a decoder turns into the colours nearest a swatch's.
class ColourEncoder {
 public:
  explicit ColourEncoder(const ColourDecoder& decoder);

  ColourFeature operator()(const Swatch& swatch) const;

 private:
  Eigen::Matrix<float, kColourFeatures, 3 * Swatch::kSpots> least_squares_;
};

}  // namespace cairn
