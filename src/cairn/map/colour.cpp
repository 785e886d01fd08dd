#include "cairn/map/colour.h"

#include <bit>

namespace cairn {

ColourDecoder::Basis ColourDecoder::basis(const Eigen::Vector2f& position) const {
  const Eigen::Vector2f at = position.cwiseMax(-kReach).cwiseMin(kReach);
  Eigen::Vector<float, kUnits + 1> active;
  for (int unit = 0; unit < kUnits; ++unit) {
    const float sum = std::max(hidden[unit][0] * at.x() + hidden[unit][1] * at.y() + hidden[unit][2], 0.0F);
    active[unit] = sum * sum;
  }
  active[kUnits] = 1;
  Basis result = Basis::Identity();
  for (int i = 0; i < 3 * kColourDetails; ++i)
    result(i / kColourDetails, 3 + i % kColourDetails) = decltype(active)::Map(output[i].data()).dot(active);
  return result;
}

const ColourDecoder& shipped_colour_decoder() {
  static const auto decoder = std::bit_cast<ColourDecoder>(std::to_array<float>({
#include "colour_decoder.inc"
  }));
  return decoder;
}

Rgb to_rgb(const Eigen::Vector3f& levels) {
  Rgb rgb;
  Eigen::Vector3<std::uint8_t>::Map(rgb.data()) = levels.array().max(0).min(255).rint().cast<std::uint8_t>();
  return rgb;
}

}  // namespace cairn
