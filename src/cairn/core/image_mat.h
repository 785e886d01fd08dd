#pragma once

#include <opencv2/core.hpp>
#include <type_traits>

#include "cairn/core/image.h"

namespace cairn {

/// OpenCV's view of the same pixels. As an output, it must already have the right size.
template <typename Pixel>
cv::Mat as_mat(const Image<Pixel>& image) {
  using Element = std::conditional_t<std::is_same_v<Pixel, Rgb>, cv::Vec3b, Pixel>;
  return {image.height, image.width, cv::traits::Type<Element>::value,
          const_cast<Pixel*>(image.pixels.data())};
}

}  // namespace cairn
