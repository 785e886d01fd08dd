#include "cairn/sim/readout.h"

#include <algorithm>
#include <cmath>

namespace cairn::sim {
namespace {

constexpr std::size_t kTableSize = 4096;
using Table = std::array<float, kTableSize>;

/// Drawing from a table costs a tenth of `Random::normal`. Its halves mirror, so its mean is exactly 0.
Table normal_table() {
  Table table{};
  Random random(0);
  for (std::size_t i = 0; i < kTableSize; i += 2) {
    table[i] = random.normal();
    table[i + 1] = -table[i];
  }
  return table;
}

/// Levels of 255 by linear light, with the half level that makes truncation round.
Table srgb_table() {
  Table table{};
  for (std::size_t i = 0; i < kTableSize; ++i) {
    const float light = (static_cast<float>(i) + 0.5F) / kTableSize;
    table[i] =
        0.5F + 255 * (light < 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F);
  }
  return table;
}

float quick_normal(Random& random) {
  static const Table normals = normal_table();
  return normals[random.bits() % kTableSize];
}

}  // namespace

ColourImage measure_colour(const Image<Sight>& exact, double noise, Random& random) {
  static const Table srgb = srgb_table();
  ColourImage image(exact.width, exact.height);
  std::ranges::transform(exact.pixels, image.pixels.begin(), [&](const Sight& sight) {
    const float error = static_cast<float>(noise) * quick_normal(random);
    const auto level = [&](float light) {
      const int step = std::clamp<int>(static_cast<int>(light * kTableSize), 0, kTableSize - 1);
      return static_cast<std::uint8_t>(std::clamp(static_cast<int>(srgb[step] + error), 0, 255));
    };
    return Rgb{level(sight.rgb[0]), level(sight.rgb[1]), level(sight.rgb[2])};
  });
  return image;
}

GreyImage grey_of(const ColourImage& colour) {
  GreyImage image(colour.width, colour.height);
  std::ranges::transform(colour.pixels, image.pixels.begin(), [](const Rgb& rgb) {
    return static_cast<std::uint8_t>((9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + 16384) >>
                                     15);  // BT.601
  });
  return image;
}

DepthImage measure_depth(const Image<Sight>& exact, const CameraScenario& scenario, Random& random) {
  DepthImage image(exact.width, exact.height);
  std::ranges::transform(exact.pixels, image.pixels.begin(), [&](const Sight& sight) {
    const double depth = sight.depth;
    if (depth < scenario.min_depth_m || depth > scenario.max_depth_m) return 0.0F;
    return static_cast<float>(
        std::max(0.0, depth + scenario.depth_noise_m * depth * depth * quick_normal(random)));
  });
  return image;
}

}  // namespace cairn::sim
