#pragma once

#include <functional>
#include <vector>

#include "cairn/core/camera.h"
#include "cairn/core/image.h"
#include "cairn/sim/tracer.h"

namespace cairn::sim {

/// The rays of a camera's pixels.
class PixelRays {
 public:
  explicit PixelRays(const Camera& camera);

  /// One ray a pixel, and four more where an edge crosses it; depth is that of the pixel's centre. Pixels
  /// that the lens gives no ray are black, without depth.
  Image<Sight> render(const Tracer& tracer,
                      const std::function<const Tracer::Moment&(int row)>& moment) const;

 private:
  void smooth_edges(const Tracer& tracer, const Tracer::Moment& moment, int y, Image<Sight>& image) const;

  int width_;
  int height_;
  Points directions_;
  std::vector<Eigen::Matrix2f> steps_;
  std::vector<std::size_t> blind_;
};

}  // namespace cairn::sim
