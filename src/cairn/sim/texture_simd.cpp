#include "cairn/sim/texture.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cairn/sim/texture_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::sim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::CappedTag<std::int32_t, 16> kIntegers;
constexpr hn::CappedTag<std::uint32_t, 16> kWords;
using V = decltype(hn::Zero(kFloats));
using Bits = decltype(hn::Zero(kWords));

constexpr int kLayers = 12;
constexpr int kUprightLayers = 4;  // The largest shapes stand square, as windows and pictures do.
constexpr float kLargestCell = 4.5F;
constexpr float kLayerRatio = 1.73F;
constexpr float kFilledCells = 0.62F;
constexpr float kFilterPixels = 1.15F;
constexpr float kFadedAt =
    0.4F;  // The footprint, in cells, at which a layer is gone. It is whole at half that.

HWY_INLINE V all(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Bits word(std::uint32_t value) { return hn::Set(kWords, value); }
HWY_INLINE V load(const TextureBatch::Lanes& lanes, std::size_t at) { return hn::Load(kFloats, &lanes[at]); }
HWY_INLINE Bits whole(V value) { return hn::BitCast(kWords, hn::ConvertTo(kIntegers, value)); }

HWY_INLINE Bits scramble(Bits bits) {
  bits = hn::Mul(bits, word(0x9E3779B1));
  bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)), word(0x85EBCA77));
  return hn::Xor(bits, hn::ShiftRight<16>(bits));
}

/// One byte of `bits`, spread from `low` to `high`.
template <int kByte>
HWY_INLINE V draw(Bits bits, float low, float high) {
  const Bits byte = hn::And(hn::ShiftRight<8 * kByte>(bits), word(255));
  return hn::MulAdd(hn::ConvertTo(kFloats, hn::BitCast(kIntegers, byte)), all((high - low) / 255), all(low));
}

/// One coordinate of a pixel, in cells, with its steps to the next column and row.
struct Coordinate {
  V at, per_column, per_row;
};

HWY_INLINE V width(const Coordinate& c) {
  return hn::MulAdd(hn::Abs(c.per_column) + hn::Abs(c.per_row), all(kFilterPixels), all(1e-6F));
}

/// The share of the footprint in which |a - slant b| < half.
HWY_INLINE V share_in_band(const Coordinate& a, const Coordinate& b, V slant, V half) {
  const Coordinate across{hn::NegMulAdd(slant, b.at, a.at), hn::NegMulAdd(slant, b.per_column, a.per_column),
                          hn::NegMulAdd(slant, b.per_row, a.per_row)};
  const V wide = width(across);
  const V overlap = hn::MulAdd(wide, all(0.5F), half - hn::Abs(across.at));
  return hn::Max(hn::Min(overlap, hn::Min(wide, half + half)), all(0)) / wide;
}

/// The share of the footprint that the cell's shape covers. `u` and `v` count from the cell's centre.
HWY_INLINE V coverage(Coordinate u, Coordinate v, Bits size_bits, V slant_u, V slant_v) {
  constexpr float kReach = 0.43F;  // The rest of the cell is left for the filter.
  const V half_u = draw<0>(size_bits, 0.08F, 0.28F);
  const V half_v = draw<1>(size_bits, 0.08F, 0.28F);
  u.at += draw<2>(size_bits, -1, 1) * (all(kReach) - hn::MulAdd(hn::Abs(slant_u), half_v, half_u));
  v.at += draw<3>(size_bits, -1, 1) * (all(kReach) - hn::MulAdd(hn::Abs(slant_v), half_u, half_v));
  const V area = hn::NegMulAdd(slant_u, slant_v, all(1));
  return share_in_band(u, v, slant_u, half_u * area) * share_in_band(v, u, slant_v, half_v * area);
}

void paint(TextureBatch& batch) {
  for (std::size_t at = 0; at < TextureBatch::kSize; at += hn::Lanes(kFloats)) {
    V red = load(batch.rgb[0], at);
    V green = load(batch.rgb[1], at);
    V blue = load(batch.rgb[2], at);
    Bits seed = hn::Load(kWords, &batch.seed[at]);
    float cells_per_metre = 1 / kLargestCell;
    for (int layer = 0; layer < kLayers; ++layer, cells_per_metre *= kLayerRatio) {
      seed = scramble(seed + word(1));
      const V scale = all(cells_per_metre);
      Coordinate u{hn::MulAdd(load(batch.place[0], at), scale, draw<0>(seed, 0, 1)),
                   load(batch.per_column[0], at) * scale, load(batch.per_row[0], at) * scale};
      Coordinate v{hn::MulAdd(load(batch.place[1], at), scale, draw<1>(seed, 0, 1)),
                   load(batch.per_column[1], at) * scale, load(batch.per_row[1], at) * scale};
      const V fade = hn::NegMulAdd(hn::Max(width(u), width(v)), all(2 / kFadedAt), all(2));
      const V strength = hn::Min(hn::Max(fade, all(0)), all(1)) * load(batch.contrast, at);
      if (hn::AllFalse(kFloats, strength > all(0))) break;

      const V column = hn::Round(u.at);
      const V row = hn::Round(v.at);
      u.at -= column;
      v.at -= row;
      const Bits size_bits = scramble(scramble(seed + whole(column)) + whole(row));
      const Bits form_bits = scramble(size_bits + seed);
      const Bits tint_bits = scramble(form_bits);
      const float slant = layer < kUprightLayers ? 0 : 0.5F;
      const V covered =
          coverage(u, v, size_bits, draw<0>(form_bits, -slant, slant), draw<1>(form_bits, -slant, slant));
      const V weight = hn::IfThenElseZero(draw<2>(form_bits, 0, 1) < all(kFilledCells), covered * strength);
      const V shade = hn::CopySign(draw<3>(form_bits, 0.35F, 0.78F), draw<3>(tint_bits, -1, 1));
      red *= hn::MulAdd(weight, shade + draw<0>(tint_bits, -0.2F, 0.2F), all(1));
      green *= hn::MulAdd(weight, shade + draw<1>(tint_bits, -0.1F, 0.1F), all(1));
      blue *= hn::MulAdd(weight, shade + draw<2>(tint_bits, -0.2F, 0.2F), all(1));
    }
    hn::Store(red, kFloats, &batch.rgb[0][at]);
    hn::Store(green, kFloats, &batch.rgb[1][at]);
    hn::Store(blue, kFloats, &batch.rgb[2][at]);
  }
}

}  // namespace
}  // namespace cairn::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn::sim {

HWY_EXPORT(paint);

void apply_texture(TextureBatch& batch) { HWY_DYNAMIC_DISPATCH(paint)(batch); }

}  // namespace cairn::sim
#endif
