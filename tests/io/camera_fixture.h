#pragma once

#include <cstring>
#include <random>

#include "cairn/io/raw_image.h"

namespace cairn {

inline GreyImage noise_image(int width, int height, unsigned seed = 1) {
  std::mt19937 random(seed);
  GreyImage image(width, height);
  for (std::uint8_t& pixel : image.pixels) pixel = static_cast<std::uint8_t>(random());
  return image;
}

template <typename Pixel>
Image<Pixel> flat_image(int width, int height, Pixel value) {
  Image<Pixel> image(width, height);
  image.pixels.assign(image.pixels.size(), value);
  return image;
}

template <typename Pixel>
RawImage as_raw(const Image<Pixel>& image, std::string_view encoding) {
  return copy_pixels(
      {.encoding = encoding,
       .width = static_cast<std::size_t>(image.width),
       .height = static_cast<std::size_t>(image.height),
       .data = {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(Pixel)}});
}

}  // namespace cairn
