#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "cairn/core/frame.h"

namespace cairn {

/// For each cell of a DepthGrid, a point in the camera's frame. Its z is 0 where nothing was measured.
using PointImage = Image<Eigen::Vector3f>;

/// The coarse cells, each about half a degree wide, in which a rig's depth is used.
class DepthGrid {
 public:
  explicit DepthGrid(const Rig& rig);

  [[nodiscard]] const Camera& camera() const { return rig_.camera; }

  /// The focal length in cells.
  [[nodiscard]] float focal() const { return static_cast<float>(camera().focal.mean()) * per_pixel_; }

  /// The standard deviation of a depth, over its square. Per metre.
  [[nodiscard]] float noise() const { return noise_; }

  /// The frame's depth image, or its disparity, averaged over each cell's nearest surface.
  [[nodiscard]] PointImage measure(const Frame& frame) const;

  /// Where a point in the camera's frame shows in the full image, if it does.
  [[nodiscard]] std::optional<Eigen::Vector2f> pixel(const Eigen::Vector3f& point) const;

  /// The index of the cell at a pixel, or of the nearest one.
  [[nodiscard]] int cell(const Eigen::Vector2f& pixel) const {
    const Eigen::Array2i at = ((pixel.array() + 0.5F) * per_pixel_).cast<int>();
    return std::clamp(at.y(), 0, rays_.height - 1) * rays_.width + std::clamp(at.x(), 0, rays_.width - 1);
  }

 private:
  Rig rig_;
  int side_ = 1;  ///< Of a cell, in pixels of the depth image.
  float per_pixel_;
  float noise_;
  Image<Eigen::Vector2f> rays_;
  Eigen::AlignedBox2f field_of_view_;
};

}  // namespace cairn
