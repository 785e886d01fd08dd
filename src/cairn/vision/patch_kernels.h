#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cairn {

constexpr int kPatchSide = 22;
constexpr int kWindow = 12;       ///< Pixels compared, each way.
constexpr int kWindowPitch = 16;  ///< Floats to a row, of which the last few weigh nothing.

/// A patch's rows, and two bytes more, so that four can be read at any pixel but the last.
using PatchPixels = std::array<std::uint8_t, kPatchSide * kPatchSide + 2>;
using WindowValues = std::array<float, std::size_t{kWindow} * kWindowPitch>;

/// Where a window lies in a patch, as (x, y) in the patch's pixels.
struct WindowPlace {
  std::array<float, 2> corner;  ///< One pixel before the window's first, both ways.
  std::array<float, 2> across;  ///< The step to the next pixel of a row.
  std::array<float, 2> down;
};

/// What a window should look like: its grey value, and the slopes of that along x and y. All sums are
/// weighted.
struct WindowModel {
  std::array<WindowValues, 3> weighted;
  std::array<float, 3> sums;
  std::array<float, 9> products;  ///< The sums of each times each.
};

void model_window(const PatchPixels& patch, const WindowPlace& place, const WindowValues& weights,
                  WindowModel& result);

/// Weighted sums over a window of an image, whose grey values are counted from an arbitrary level.
struct WindowSums {
  float values;
  float squares;
  std::array<float, 3> products;  ///< With each part of the model.
};

/// The window starts `x` and `y`, both under 1, past the pixel `corner`. It reads kWindow + 1 rows of
/// kWindowPitch + 1 bytes.
WindowSums compare_window(const std::uint8_t* corner, int image_width, float x, float y,
                          const WindowValues& weights, const WindowModel& expected);

constexpr float kLongestSmear = 16;  ///< Pixels; a longer one is cut short.

/// The square of an image that starts at (`left`, `top`), blurred along a line, as a
/// moving sensor would. The image is constant beyond its edge.
PatchPixels smear_patch(const std::uint8_t* image, int width, int height, int left, int top,
                        std::array<float, 2> smear);

}  // namespace cairn
