#include "cairn/objects/detector.h"

#include <opencv2/imgproc.hpp>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"
#include "cairn/objects/even_light.h"

namespace cairn {
namespace {

constexpr int kLongestInput = 2048;

template <typename Pixel>
Image<Pixel> stretched(const Image<Pixel>& image, const TensorShape& shape) {
  Image<Pixel> fitted(shape.width, shape.height);
  cv::resize(as_mat(image), as_mat(fitted), as_mat(fitted).size(), 0, 0, cv::INTER_AREA);
  return fitted;
}

}  // namespace

Detector::Detector(std::string_view onnx) : network_(onnx), decoding_(network_) {
  const std::vector<TensorShape> shapes = network_.input_shapes();
  if (shapes.size() == 1) shape_ = shapes[0];
  if (shape_.channels != 3 || std::min(shape_.width, shape_.height) < 1 ||
      std::max(shape_.width, shape_.height) > kLongestInput)
    throw InputError("a detector must take one RGB image of a fixed size, at most {0}×{0}", kLongestInput);
  const std::vector<float> mean = metadata_numbers(network_, "mean", 3);
  const std::vector<float> deviation = metadata_numbers(network_, "deviation", 3);
  if (std::ranges::min(deviation) <= 0) throw InputError("the detector's 'deviation' must be positive");
  for (int channel = 0; channel < 3; ++channel) {
    for (int level = 0; level < 256; ++level)
      inputs_[channel][level] = (static_cast<float>(level) / 255 - mean[channel]) / deviation[channel];
  }
  // Whatever is wrong with the layers shows now, and not in the middle of a run.
  static_cast<void>(detect(GreyImage(1, 1)));
}

std::vector<Detection> Detector::run(ColourImage fitted, Light light) const {
  if (light == Light::kEvened) even_light(fitted);
  std::vector<float> values(shape_.size());
  for (std::size_t i = 0; i < fitted.pixels.size(); ++i) {
    for (int channel = 0; channel < 3; ++channel)
      values[3 * i + channel] = inputs_[channel][fitted.pixels[i][channel]];
  }
  return decoding_.decode(network_.run({{shape_, values}}));
}

std::vector<Detection> Detector::detect(const ColourImage& image, Light light) const {
  return run(stretched(image, shape_), light);
}

std::vector<Detection> Detector::detect(const GreyImage& image, Light light) const {
  ColourImage fitted(shape_.width, shape_.height);
  cv::cvtColor(as_mat(stretched(image, shape_)), as_mat(fitted), cv::COLOR_GRAY2RGB);
  return run(std::move(fitted), light);
}

}  // namespace cairn
