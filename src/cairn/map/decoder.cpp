#include "cairn/map/decoder.h"

#include <bit>

namespace cairn {

const Decoder& shipped_decoder() {
  static const auto decoder = std::bit_cast<Decoder>(std::to_array<float>({
#include "sdf_decoder.inc"
  }));
  return decoder;
}

}  // namespace cairn
