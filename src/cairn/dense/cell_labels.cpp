#include "cairn/dense/cell_labels.h"

#include <algorithm>
#include <cmath>

#include "cairn/core/median.h"

namespace cairn {
namespace {

constexpr std::size_t kFewestObjectCells = 3;

float box_area(const Detection& object) {
  return (object.box.right - object.box.left) * (object.box.bottom - object.box.top);
}

// Visits the measured cells whose centres lie in a box, less a `margin` of its size on each side.
template <typename Visit>
void for_each_cell_in(const PointImage& points, const Box& box, float margin, const Visit& visit) {
  const auto cells = [&](float low, float high, int count) {
    const auto cell = [&](float at) {
      return static_cast<int>(std::lround(std::clamp(at, 0.0F, 1.0F) * static_cast<float>(count)));
    };
    return std::pair(cell(std::lerp(low, high, margin)), cell(std::lerp(high, low, margin)));
  };
  const auto [left, right] = cells(box.left, box.right, points.width);
  const auto [top, bottom] = cells(box.top, box.bottom, points.height);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      if (const float depth = points.row(y)[x].z(); depth > 0) visit(y * points.width + x, depth);
    }
  }
}

template <typename Label>
LabelledPoints measured_points(const PointImage& points, const Label& label_of) {
  LabelledPoints result;
  for (std::size_t cell = 0; cell < points.pixels.size(); ++cell) {
    if (points.pixels[cell].z() <= 0) continue;
    result.points.push_back(points.pixels[cell]);
    result.labels.push_back(label_of(cell));
  }
  return result;
}

}  // namespace

LabelledPoints label_by_image(const DepthGrid& grid, const PointImage& points, const Image<ClassId>& image,
                              const Eigen::Isometry3f& image_from_points) {
  return measured_points(points, [&](std::size_t cell) {
    const std::optional<Eigen::Vector2f> pixel = grid.pixel(image_from_points * points.pixels[cell]);
    if (!pixel) return kNoClass;
    const Eigen::Array2i at =
        (pixel->array() + 0.5F).cast<int>().min(Eigen::Array2i(image.width, image.height) - 1);
    return image.row(at.y())[at.x()];
  });
}

// An object is taken to be about as deep as it is wide and high. Small ones stand on and before large ones,
// so they come last.
LabelledPoints label_by_boxes(const DepthGrid& grid, const PointImage& points,
                              std::span<const Detection> objects) {
  std::vector<Detection> by_size(objects.begin(), objects.end());
  std::ranges::stable_sort(by_size, std::ranges::greater(), box_area);
  std::vector<ClassId> labels(points.pixels.size());
  for (const Detection& object : by_size) {
    std::vector<float> depths;
    for_each_cell_in(points, object.box, 0.25F, [&](int, float depth) { depths.push_back(depth); });
    if (depths.size() < kFewestObjectCells) continue;
    const float middle = median(std::move(depths));
    const float size =
        std::sqrt(box_area(object) * static_cast<float>(labels.size())) * middle / grid.focal();
    for_each_cell_in(points, object.box, 0, [&](int cell, float depth) {
      if (std::abs(depth - middle) < size / 2) labels[cell] = object.label + 1;
    });
  }
  return measured_points(points, [&](std::size_t cell) { return labels[cell]; });
}

}  // namespace cairn
