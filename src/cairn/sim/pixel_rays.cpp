#include "cairn/sim/pixel_rays.h"

#include <tbb/parallel_for.h>

namespace cairn::sim {

PixelRays::PixelRays(const Camera& camera) : width_(camera.width), height_(camera.height) {
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      Eigen::Vector2d ray = camera.ray({x, y});
      if (!ray.allFinite()) {
        blind_.push_back(directions_.size());
        ray.setZero();
      }
      directions_.emplace_back(ray.x(), ray.y(), 1);
      steps_.emplace_back(camera.pixels_per_ray(ray).inverse().cast<float>());
    }
  }
}

Image<Sight> PixelRays::render(const Tracer& tracer,
                               const std::function<const Tracer::Moment&(int row)>& moment) const {
  Image<Sight> image(width_, height_);
  const std::size_t width = width_;
  tbb::parallel_for(0, height_, [&](int y) {
    tracer.trace(moment(y), std::span(directions_).subspan(y * width, width),
                 std::span(steps_).subspan(y * width, width), {image.row(y), width});
  });
  tbb::parallel_for(0, height_, [&](int y) { smooth_edges(tracer, moment(y), y, image); });
  for (const std::size_t pixel : blind_) image.pixels[pixel] = {Eigen::Vector3f::Zero(), 0, 0};
  return image;
}

void PixelRays::smooth_edges(const Tracer& tracer, const Tracer::Moment& moment, int y,
                             Image<Sight>& image) const {
  // A rotated grid, so that level and upright edges both meet four different offsets.
  const Eigen::Matrix<float, 2, 4> offsets{{-0.375F, 0.125F, 0.375F, -0.125F},
                                           {-0.125F, -0.375F, 0.125F, 0.375F}};
  Sight* row = image.row(y);
  const Sight* above = image.row(std::max(y - 1, 0));
  const Sight* below = image.row(std::min(y + 1, height_ - 1));
  std::vector<int> columns;
  for (int x = 0; x < width_; ++x) {
    const std::uint16_t look = row[x].look;
    if (look != above[x].look || look != below[x].look || look != row[std::max(x - 1, 0)].look ||
        look != row[std::min(x + 1, width_ - 1)].look) {
      columns.push_back(x);
    }
  }
  Points directions(4 * columns.size());
  std::vector<Eigen::Matrix2f> steps(directions.size());
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const std::size_t pixel = static_cast<std::size_t>(y) * width_ + columns[i / 4];
    directions[i] = directions_[pixel];
    directions[i].head<2>() += steps_[pixel] * offsets.col(static_cast<int>(i % 4));
    steps[i] = 0.8F * steps_[pixel];  // The spread of the four rays does the rest of the filtering.
  }
  std::vector<Sight> sights(directions.size());
  tracer.trace(moment, directions, steps, sights);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Sight* four = &sights[4 * i];
    row[columns[i]].rgb = (four[0].rgb + four[1].rgb + four[2].rgb + four[3].rgb) / 4;
  }
}

}  // namespace cairn::sim
