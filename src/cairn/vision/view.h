#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "cairn/core/frame.h"
#include "cairn/features/extractor.h"
#include "cairn/vision/measurement.h"
#include "cairn/vision/patch.h"

namespace cairn {

/// Square cells over an image, about `count` in all.
class Grid {
 public:
  Grid(const Camera& camera, int count);

  [[nodiscard]] int size() const { return columns_ * rows_; }
  [[nodiscard]] float side() const { return side_; }
  [[nodiscard]] int column(float x) const { return std::clamp(static_cast<int>(x / side_), 0, columns_ - 1); }
  [[nodiscard]] int row(float y) const { return std::clamp(static_cast<int>(y / side_), 0, rows_ - 1); }
  [[nodiscard]] int cell(int column, int row) const { return row * columns_ + column; }
  [[nodiscard]] int cell(const Eigen::Vector2f& pixel) const {
    return cell(column(pixel.x()), row(pixel.y()));
  }

 private:
  float side_;
  int columns_;
  int rows_;
};

/// A frame with all that can be worked out before its pose is known.
class View {
 public:
  View(Frame source, const Rig& source_rig, const Extractor& extractor);

  /// Calls `visit(index)` for the keypoints in the box around `a` and `b`, widened by `margin`.
  template <typename Visit>
  void near(const Eigen::Vector2f& a, const Eigen::Vector2f& b, float margin, const Visit& visit) const {
    const Eigen::Array2f low = a.array().min(b.array()) - margin;
    const Eigen::Array2f high = a.array().max(b.array()) + margin;
    for (int row = grid.row(low.y()); row <= grid.row(high.y()); ++row) {
      const int end = starts_[grid.cell(grid.column(high.x()), row) + 1];
      for (int i = starts_[grid.cell(grid.column(low.x()), row)]; i < end; ++i) {
        const Eigen::Array2f pixel = features.keypoints[i].pixel;
        if ((pixel >= low).all() && (pixel <= high).all()) visit(i);
      }
    }
  }

  /// The pixel of a point in the camera's frame, if it is in the image.
  [[nodiscard]] std::optional<Eigen::Vector2f> project(const Eigen::Vector3d& point) const;

  [[nodiscard]] float row(const Eigen::Vector2f& pixel) const {
    return pixel.y() / static_cast<float>(rig.camera.height) - 0.5F;
  }

  /// Nothing where the lens model has no ray.
  [[nodiscard]] std::optional<Measurement> measure(const Eigen::Vector2f& pixel,
                                                   const Eigen::Matrix2f& covariance) const;

  Rig rig;
  Frame frame;
  Pyramid pyramid;
  Pyramid right;  ///< Only its first level.
  Features features;
  std::vector<Measurement> measurements;  ///< One for each keypoint.
  int match_distance;
  Grid grid;
  std::weak_ptr<const View> previous;  ///< The frames on either side, which help to restore a blurred one.
  std::weak_ptr<const View> next;

 private:
  [[nodiscard]] bool masked(const Eigen::Vector2f& pixel) const {
    return rig.mask && rig.mask->row(static_cast<int>(pixel.y()))[static_cast<int>(pixel.x())] == 0;
  }

  std::vector<int> starts_;  ///< Keypoints are in the order of their cells.
  double longest_ray_ = 0;
};

}  // namespace cairn
