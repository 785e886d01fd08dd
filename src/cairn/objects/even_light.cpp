#include "cairn/objects/even_light.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr int kShadingCells = 20;
constexpr double kShadingReach = 4;  // Cells.
constexpr double kShadingRemoved = 0.8;
constexpr int kSampleStep = 5;
constexpr float kHighlight = 240;  // The level for the brightest fiftieth.
constexpr float kMostGain = 12;

// A gain for each pixel.
cv::Mat1f unshading(const cv::Mat& colours) {
  cv::Mat3f samples;
  colours.convertTo(samples, CV_32F, 1, 1);
  cv::resize(samples, samples, {kShadingCells, kShadingCells}, 0, 0, cv::INTER_AREA);
  cv::Mat1f shading;
  cv::cvtColor(samples, shading, cv::COLOR_RGB2GRAY);
  cv::log(shading, shading);
  cv::GaussianBlur(shading, shading, {}, kShadingReach);
  cv::exp(kShadingRemoved * (cv::mean(shading)[0] - shading), shading);
  return shading;
}

}  // namespace

void even_light(ColourImage& image) {
  ColourImage samples((image.width + kSampleStep - 1) / kSampleStep,
                      (image.height + kSampleStep - 1) / kSampleStep);
  cv::resize(as_mat(image), as_mat(samples), as_mat(samples).size(), 0, 0, cv::INTER_NEAREST);
  const cv::Mat1f coarse = unshading(as_mat(samples));
  const auto gains_for = [&](const ColourImage& target) {
    Image<float> gains(target.width, target.height);
    cv::resize(coarse, as_mat(gains), as_mat(gains).size());
    return gains.pixels;
  };

  const std::vector<float> sample_gains = gains_for(samples);
  std::array<float, 3> balance{};
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<float> levels = sample_gains;
    for (std::size_t i = 0; i < levels.size(); ++i)
      levels[i] *= static_cast<float>(samples.pixels[i][channel]);
    const auto highlight = levels.begin() + std::ssize(levels) * 49 / 50;
    std::ranges::nth_element(levels, highlight);
    balance[channel] = kHighlight / std::max(*highlight, kHighlight / kMostGain);
  }

  const std::vector<float> gains = gains_for(image);
  for (std::size_t i = 0; i < gains.size(); ++i) {
    for (int channel = 0; channel < 3; ++channel) {
      std::uint8_t& level = image.pixels[i][channel];
      level = cv::saturate_cast<std::uint8_t>(static_cast<float>(level) * gains[i] * balance[channel]);
    }
  }
}

}  // namespace cairn
