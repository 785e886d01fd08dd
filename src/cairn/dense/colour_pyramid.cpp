#include "cairn/dense/colour_pyramid.h"

#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {

ColourPyramid::ColourPyramid(const Frame& frame) {
  ColourImage full = frame.colour;
  if (full.empty() && !frame.grey.empty()) {
    full = {frame.grey.width, frame.grey.height};
    cv::cvtColor(as_mat(frame.grey), as_mat(full), cv::COLOR_GRAY2RGB);
  }
  if (std::min(full.width, full.height) < 2) return;
  levels_.push_back(std::move(full));
  while (std::min(levels_.back().width, levels_.back().height) >= 64) {
    ColourImage half(levels_.back().width / 2, levels_.back().height / 2);
    const cv::Size size(half.width, half.height);
    cv::resize(as_mat(levels_.back())(cv::Rect({}, size * 2)), as_mat(half), size, 0, 0, cv::INTER_AREA);
    levels_.push_back(std::move(half));
  }
}

int ColourPyramid::level_for(float spacing) const {
  return std::min(std::ilogb(std::max(spacing, 1.0F)), static_cast<int>(levels_.size()) - 1);
}

Eigen::Array3f ColourPyramid::sample(int level, const Eigen::Vector2f& pixel) const {
  const ColourImage& image = levels_[level];
  const Eigen::Array2f last = Eigen::Array2i(image.width - 1, image.height - 1).cast<float>();
  const Eigen::Array2f at = ((pixel.array() + 0.5F) / static_cast<float>(1 << level) - 0.5F).max(0).min(last);
  const Eigen::Array2i corner = at.min(last - 1).cast<int>();
  const Eigen::Array2f part = at - corner.cast<float>();
  const auto along = [&](const Rgb* left) -> Eigen::Array3f {
    using Bytes = Eigen::Array<std::uint8_t, 3, 1>;
    return (1 - part.x()) * Bytes::Map(left[0].data()).cast<float>() +
           part.x() * Bytes::Map(left[1].data()).cast<float>();
  };
  return (1 - part.y()) * along(image.row(corner.y()) + corner.x()) +
         part.y() * along(image.row(corner.y() + 1) + corner.x());
}

}  // namespace cairn
