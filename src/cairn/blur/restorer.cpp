#include "cairn/blur/restorer.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "cairn/core/image_mat.h"
#include "cairn/nn/shipped.h"

namespace cairn {
namespace {

constexpr int kSideMultiple = 16;

// Strips share the work among threads and bound its memory. They depend on the image alone, as the result
// must.
constexpr int kMostStripRows = 256;
constexpr int kStripMargin = 32;

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
int padded(int side) { return divide_up(side, kSideMultiple) * kSideMultiple; }

}  // namespace

Restorer::Restorer() : network_(shipped_model("deblur")) {}

GreyImage Restorer::restore(const GreyImage& previous, const GreyImage& blurred,
                            const GreyImage& next) const {
  if (blurred.empty()) return {};
  const auto neighbour = [&](const GreyImage& image) {
    return as_mat(image.width == blurred.width && image.height == blurred.height ? image : blurred);
  };
  const int width = padded(blurred.width);
  const int height = padded(blurred.height);
  cv::Mat merged;
  cv::Mat frames;
  cv::merge(std::vector{neighbour(previous), as_mat(blurred), neighbour(next)}, merged);
  cv::copyMakeBorder(merged, frames, 0, height - blurred.height, 0, width - blurred.width,
                     cv::BORDER_REFLECT);

  GreyImage restored(blurred.width, blurred.height);
  const int rows = padded(divide_up(height, divide_up(height, kMostStripRows)));
  tbb::parallel_for(0, divide_up(blurred.height, rows), [&](int strip) {
    const cv::Range own(strip * rows, std::min((strip + 1) * rows, blurred.height));
    const cv::Range read(std::max(own.start - kStripMargin, 0),
                         std::min(own.start + rows + kStripMargin, height));
    cv::Mat input;
    frames.rowRange(read).convertTo(input, CV_32F, 1.0 / 255);
    const TensorShape shape{3, input.rows, width};
    const Network::Outputs outputs = network_.run({{shape, {input.ptr<float>(), shape.size()}}});
    const cv::Mat residual(own.size(), blurred.width, CV_32F,
                           const_cast<float*>(outputs[0].pixel(0, own.start - read.start)),
                           width * sizeof(float));
    cv::addWeighted(as_mat(blurred).rowRange(own), 1, residual, 255, 0, as_mat(restored).rowRange(own),
                    CV_8U);
  });
  return restored;
}

}  // namespace cairn
