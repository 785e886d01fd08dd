#pragma once

#include "cairn/features/extractor.h"
#include "cairn/nn/network.h"

namespace cairn {

/// GCNv2's learned keypoints and descriptors.
class GcnExtractor final : public Extractor {
 public:
  /// Takes the bytes of a model with the input and outputs of models/gcn.onnx.
  explicit GcnExtractor(std::string_view onnx) : network_(onnx) {}

  [[nodiscard]] Features extract(const GreyImage& image, int count) const override;
  [[nodiscard]] int match_distance() const override { return 64; }

 private:
  Network network_;
};

}  // namespace cairn
