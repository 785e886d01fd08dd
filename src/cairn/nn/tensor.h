#pragma once

#include <cstddef>
#include <span>

namespace cairn {

/// Of one sample. A vector has only channels.
struct TensorShape {
  int channels = 1;
  int height = 1;
  int width = 1;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(channels) * height * width; }
  bool operator==(const TensorShape&) const = default;
};

/// A view of numbers in rows, with a pixel's channels side by side, where ONNX and PyTorch have planes.
struct Tensor {
  TensorShape shape;
  std::span<const float> values;

  [[nodiscard]] const float* pixel(int x, int y) const {
    return values.data() + (static_cast<std::ptrdiff_t>(y) * shape.width + x) * shape.channels;
  }
};

}  // namespace cairn
