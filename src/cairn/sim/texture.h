#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace cairn::sim {

/// Pixels' footprints on textured planes, and what the texture does to their light.
struct alignas(64) TextureBatch {
  static constexpr std::size_t kSize = 64;
  using Lanes = std::array<float, kSize>;

  std::array<Lanes, 2> place;       ///< Metres in the plane.
  std::array<Lanes, 2> per_column;  ///< How `place` changes from one pixel to the next.
  std::array<Lanes, 2> per_row;
  std::array<std::uint32_t, kSize> seed;
  Lanes contrast;            ///< From 0, which leaves the plane bare, to 1.
  std::array<Lanes, 3> rgb;  ///< Linear light, which the texture multiplies by 1 on average.
};

/// The texture is layers of tinted parallelograms, from metres to millimetres across, one at most to a cell
/// of each layer's grid. Each is averaged over the footprint, and a layer fades out before it would alias.
void apply_texture(TextureBatch& batch);

}  // namespace cairn::sim
