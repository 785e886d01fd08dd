#pragma once

#include <array>

namespace cairn {

constexpr int kFeatures = 8;
constexpr int kHiddenUnits = 24;

/// The network that all neural points share. With x a position in a point's own frame, in voxels:
/// distance = x.z + bias + sum over units of output * relu(position . x + feature . f + unit bias)^2.
struct Decoder {
  struct Unit {
    std::array<float, 3> position;
    std::array<float, kFeatures> feature;
    float bias;
    float output;
  };
  std::array<Unit, kHiddenUnits> units;
  float bias;
};

/// The weights in models/.
const Decoder& shipped_decoder();

}  // namespace cairn
