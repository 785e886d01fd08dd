#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>

#include "cairn/core/image.h"

namespace cairn {

constexpr int kColourDetails = 13;
constexpr int kColourFeatures = 3 + kColourDetails;

/// The colour of a neural point's surface: its mean red, green and blue less 128, then the details.
using ColourFeature = std::array<std::int8_t, kColourFeatures>;

/// The network that all colour features share. It turns a position on a point's plane, in voxels, into what
/// each number of the feature adds to the colour there. Being linear in the feature, it is fitted in one
/// step.
struct ColourDecoder {
  static constexpr int kUnits = 24;
  static constexpr float kReach = 0.7F;  ///< Beyond this along either axis, the colour at the rim goes on.

  using Basis = Eigen::Matrix<float, 3, kColourFeatures>;

  std::array<std::array<float, 3>, kUnits> hidden;                       ///< For x and y, and a bias.
  std::array<std::array<float, kUnits + 1>, 3 * kColourDetails> output;  ///< By channel, then detail.

  [[nodiscard]] Basis basis(const Eigen::Vector2f& position) const;

  /// Red, green and blue in sRGB levels, which may overshoot 0 and 255.
  static Eigen::Vector3f decode(const Basis& basis, const ColourFeature& feature) {
    return (basis * Eigen::Vector<std::int8_t, kColourFeatures>::Map(feature.data()).cast<float>()).array() +
           128;
  }

  bool operator==(const ColourDecoder&) const = default;
};

/// The weights in models/.
const ColourDecoder& shipped_colour_decoder();

Rgb to_rgb(const Eigen::Vector3f& levels);

}  // namespace cairn
