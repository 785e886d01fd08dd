#pragma once

#include "cairn/features/extractor.h"

namespace cairn {

/// FAST corners with OpenCV's ORB descriptors, spread evenly over each level of a pyramid.
class OrbExtractor final : public Extractor {
 public:
  [[nodiscard]] Features extract(const GreyImage& image, int count) const override;
  [[nodiscard]] int match_distance() const override { return 64; }
};

}  // namespace cairn
