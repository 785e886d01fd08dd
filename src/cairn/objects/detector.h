#pragma once

#include "cairn/core/image.h"
#include "cairn/objects/decoding.h"

namespace cairn {

enum class Light : std::uint8_t { kEvened, kAsRecorded };

/// Finds objects with an SSD. Several threads may use it at once.
class Detector {
 public:
  /// Takes the bytes of an ONNX file. Throws InputError if they are no detector.
  explicit Detector(std::string_view onnx);

  [[nodiscard]] const std::vector<std::string>& classes() const { return decoding_.classes(); }

  /// Best first. The image is stretched to the network's size.
  [[nodiscard]] std::vector<Detection> detect(const ColourImage& image, Light light = Light::kEvened) const;
  [[nodiscard]] std::vector<Detection> detect(const GreyImage& image, Light light = Light::kEvened) const;

 private:
  [[nodiscard]] std::vector<Detection> run(ColourImage fitted, Light light) const;

  Network network_;
  Decoding decoding_;
  TensorShape shape_;
  std::array<std::array<float, 256>, 3> inputs_{};  ///< What the network gets for each level of each colour.
};

}  // namespace cairn
