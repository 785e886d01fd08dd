#include "cairn/features/gcn.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"
#include "cairn/features/gcn_kernels.h"
#include "cairn/features/spread.h"

namespace cairn {
namespace {

constexpr int kCoarsestStride = 16;
constexpr int kBorder = 3;             // Pixels of the network's input, here and below.
constexpr float kLeastScore = 0.001F;  // A product of curvatures, just above what noise gives.
constexpr double kArea = 320 * 240;
constexpr double kShortestSide = 180;
constexpr double kLeastContrast = 4;  // Grey levels; the network was trained with the same floor.

// The image halved until it is near the size that the network was trained for. One that is too small to halve
// shrinks to that size, and a wide one keeps more pixels.
struct Reduced {
  explicit Reduced(const GreyImage& image) : pixels(as_mat(image)) {
    const double wanted = std::min(std::sqrt(static_cast<double>(image.pixels.size()) / kArea),
                                   std::min(image.width, image.height) / kShortestSide);
    for (; wanted / scale > 1.8; scale *= 2) {
      cv::resize(pixels(cv::Rect(0, 0, pixels.cols & ~1, pixels.rows & ~1)), pixels, {}, 0.5, 0.5,
                 cv::INTER_AREA);
    }
    if (scale == 1 && wanted > 1.2) {
      cv::resize(pixels, pixels, {}, 1 / wanted, 1 / wanted, cv::INTER_LINEAR);
      scale = wanted;
    }
  }

  cv::Mat pixels;
  double scale = 1;  // Full pixels to one of these.
};

// With a mean of 0 and a deviation of 1, and padded at the right and bottom to whole cells.
cv::Mat standardised(const cv::Mat& pixels) {
  const auto count = static_cast<double>(pixels.total());
  const double mean = cv::sum(pixels)[0] / count;
  const double variance = pixels.dot(pixels) / count - mean * mean;
  const double deviation = std::sqrt(std::max(variance, kLeastContrast * kLeastContrast));
  const auto missing = [](int side) { return (kCoarsestStride - side % kCoarsestStride) % kCoarsestStride; };
  cv::Mat input;
  cv::copyMakeBorder(pixels, input, 0, missing(pixels.rows), 0, missing(pixels.cols), cv::BORDER_REPLICATE);
  input.convertTo(input, CV_32F, 1 / deviation, -mean / deviation);
  return input;
}

// Where the parabola through three scores peaks, from the middle one, which is the highest.
float peak_offset(float before, float middle, float after) {
  return 0.5F * (after - before) / (2 * middle - before - after);
}

}  // namespace

Features GcnExtractor::extract(const GreyImage& image, int count) const {
  if (std::min(image.width, image.height) < kCoarsestStride) return {};

  const Reduced reduced(image);
  const cv::Mat input = standardised(reduced.pixels);
  const TensorShape shape{1, input.rows, input.cols};
  const Network::Outputs outputs = network_.run({{shape, {input.ptr<float>(), input.total()}}});
  const Tensor& score = outputs[0];
  const Tensor& field = outputs[1];
  if (score.shape != shape || field.shape.channels != 8 * sizeof(Descriptor)) {
    throw InputError("the network must give a score for each pixel, and then a map of 256 channels");
  }

  Features features;
  features.keypoints =
      strongest(find_peaks(score, reduced.pixels.cols, reduced.pixels.rows, kBorder, kLeastScore),
                reduced.pixels.cols, reduced.pixels.rows, count);
  features.descriptors.reserve(features.keypoints.size());
  const float cells_per_pixel = static_cast<float>(field.shape.width) / static_cast<float>(shape.width);
  for (Keypoint& keypoint : features.keypoints) {
    const float* peak =
        score.pixel(static_cast<int>(keypoint.pixel.x()), static_cast<int>(keypoint.pixel.y()));
    const Eigen::Array2f from_corner =
        keypoint.pixel.array() + 0.5F +
        Eigen::Array2f(peak_offset(peak[-1], *peak, peak[1]),
                       peak_offset(peak[-shape.width], *peak, peak[shape.width]));
    const Eigen::Array2f cell = from_corner * cells_per_pixel - 0.5F;
    features.descriptors.push_back(sample_signs(field, cell.x(), cell.y()));
    keypoint.scale = static_cast<float>(reduced.scale);
    keypoint.pixel = from_corner * keypoint.scale - 0.5F;
  }
  return features;
}

}  // namespace cairn
