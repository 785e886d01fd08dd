#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "cairn/core/image.h"

namespace cairn {

constexpr std::size_t kMaxImageSide = 16384;
constexpr std::size_t kMaxImagePixels = std::size_t{1} << 26;

/// A Bayer pattern is named for its top left four pixels.
enum class Channels : std::uint8_t {
  kGrey,
  kRgb,
  kBgr,
  kRgba,
  kBgra,
  kUyvy,
  kYuyv,
  kRggb,
  kBggr,
  kGbrg,
  kGrbg
};
enum class Sample : std::uint8_t { kByte = 1, kWord = 2, kFloat = 4 };

/// Pixels as a camera or file gives them: rows without padding, in this machine's byte order.
struct RawImage {
  int width = 0;
  int height = 0;
  Channels channels = Channels::kGrey;
  Sample sample = Sample::kByte;
  std::vector<std::uint8_t> bytes;
  GreyImage luma;  ///< A JPEG's own grey, so that it is the same whether or not colour is decoded.

  RawImage() = default;
  /// Refuses a size past the limits before allocating.
  RawImage(std::size_t columns, std::size_t rows, Channels pixel_channels, Sample pixel_sample);

  [[nodiscard]] bool empty() const { return width == 0; }
  [[nodiscard]] std::size_t row_bytes() const;
};

void check_image_size(std::size_t width, std::size_t height);

/// Rows of pixels, as in ROS's `sensor_msgs/Image`.
struct PixelRows {
  std::string_view encoding;  ///< `mono8`, `bgr8`, `16UC1`, `32FC1`, `bayer_rggb8`, `yuv422` and so on.
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t step = 0;  ///< Bytes a row; 0 if they have no padding.
  bool big_endian = false;
  std::string_view data;
};
RawImage copy_pixels(const PixelRows& rows);

/// Which of 8, 10, 12, 14 and 16 bits hold the brightest sample. Cameras fill 16-bit images from the low end.
int bits_in_use(const RawImage& image);

/// Each keeps the top 8 of `bits`, or of those in use if it is 0.
GreyImage to_grey(RawImage image, int bits = 0);
ColourImage to_colour(const RawImage& image, int bits = 0);

/// From one channel of 16 bits or floats. Saturated, negative and non-finite values become 0.
DepthImage to_depth(const RawImage& image, double units_per_metre);

}  // namespace cairn
