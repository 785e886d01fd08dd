#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace cairn {

/// Pixels in rows, without padding. Whole coordinates are pixel centres.
template <typename Pixel>
struct Image {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;

  Image() = default;
  Image(int columns, int rows)
      : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows) {}

  [[nodiscard]] bool empty() const { return pixels.empty(); }
  [[nodiscard]] const Pixel* row(int y) const {
    return pixels.data() + static_cast<std::ptrdiff_t>(y) * width;
  }
  Pixel* row(int y) { return pixels.data() + static_cast<std::ptrdiff_t>(y) * width; }

  bool operator==(const Image&) const = default;
};

using Rgb = std::array<std::uint8_t, 3>;
using GreyImage = Image<std::uint8_t>;
using ColourImage = Image<Rgb>;
using DepthImage = Image<float>;  ///< Metres along the optical axis; 0 where nothing was measured.

}  // namespace cairn
