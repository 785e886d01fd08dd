#include <algorithm>
#include <cmath>

#include "cairn/vision/patch_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cairn/vision/patch_kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

using Tag = hn::CappedTag<float, kWindowPitch>;
using Floats = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr hn::RebindToSigned<Tag> kWhole;
constexpr hn::Rebind<std::uint8_t, Tag> kBytes;

HWY_INLINE Floats blend(Floats a, Floats b, Floats share) { return MulAdd(share, Sub(b, a), a); }
HWY_INLINE float total(Floats values) { return GetLane(SumOfLanes(kTag, values)); }

HWY_INLINE Floats load(const std::uint8_t* pixels) {
  return ConvertTo(kTag, PromoteTo(kWhole, LoadU(kBytes, pixels)));
}

// Bilinear, and constant beyond the edge.
HWY_INLINE Floats sample(const PatchPixels& patch, Floats x, Floats y) {
  const Floats last = Set(kTag, kPatchSide - 1.001F);
  x = Min(Max(x, Zero(kTag)), last);
  y = Min(Max(y, Zero(kTag)), last);
  const Floats column = Floor(x);
  const Floats row = Floor(y);
  const auto offset = ConvertTo(kWhole, MulAdd(row, Set(kTag, kPatchSide), column));
  const auto along = [&](const std::uint8_t* first) HWY_ATTR {
    const auto bytes = GatherOffset(kWhole, reinterpret_cast<const std::int32_t*>(first), offset);
    const auto low = Set(kWhole, 255);
    return blend(ConvertTo(kTag, And(bytes, low)), ConvertTo(kTag, And(hn::ShiftRight<8>(bytes), low)),
                 Sub(x, column));
  };
  return blend(along(patch.data()), along(patch.data() + kPatchSide), Sub(y, row));
}

void model(const PatchPixels& patch, const WindowPlace& place, const WindowValues& weights,
           WindowModel& result) {
  const int lanes = static_cast<int>(hn::Lanes(kTag));
  constexpr int kBordered = (kWindow + 2) * kWindowPitch;
  std::array<float, kBordered + 1> bordered;
  bordered.back() = 0;  // Read, but with no weight.
  for (int i = 0; i < kBordered; i += lanes) {
    const Floats column = hn::Iota(kTag, i % kWindowPitch);
    const int row = i / kWindowPitch;
    const auto start = [&](int axis) HWY_ATTR {
      return MulAdd(column, Set(kTag, place.across[axis]),
                    Set(kTag, place.corner[axis] + static_cast<float>(row) * place.down[axis]));
    };
    StoreU(sample(patch, start(0), start(1)), kTag, bordered.data() + i);
  }

  // Counting from the middle pixel's level keeps the digits of faint patches.
  const Floats level = Set(kTag, bordered[kWindow / 2 * (kWindowPitch + 1)]);
  const Floats half = Set(kTag, 0.5F);
  Floats v = Zero(kTag), x = v, y = v, vv = v, vx = v, vy = v, xx = v, xy = v, yy = v;
  for (int i = 0; i < kWindow * kWindowPitch; i += lanes) {
    const auto at = [&](int right, int below) HWY_ATTR {
      return LoadU(kTag, bordered.data() + i + right + std::ptrdiff_t{below} * kWindowPitch);
    };
    const Floats value = Sub(at(1, 1), level);
    const Floats slope_x = Mul(Sub(at(2, 1), at(0, 1)), half);
    const Floats slope_y = Mul(Sub(at(1, 2), at(1, 0)), half);
    const auto weigh = [&](Floats part, int index, Floats& sum) HWY_ATTR {
      const Floats weighted = Mul(part, LoadU(kTag, weights.data() + i));
      StoreU(weighted, kTag, result.weighted[index].data() + i);
      sum = Add(sum, weighted);
      return weighted;
    };
    const Floats by_value = weigh(value, 0, v);
    const Floats by_x = weigh(slope_x, 1, x);
    const Floats by_y = weigh(slope_y, 2, y);
    vv = MulAdd(by_value, value, vv);
    vx = MulAdd(by_value, slope_x, vx);
    vy = MulAdd(by_value, slope_y, vy);
    xx = MulAdd(by_x, slope_x, xx);
    xy = MulAdd(by_x, slope_y, xy);
    yy = MulAdd(by_y, slope_y, yy);
  }
  result.sums = {total(v), total(x), total(y)};
  result.products = {total(vv), total(vx), total(vy), total(vx), total(xx),
                     total(xy), total(vy), total(xy), total(yy)};
}

WindowSums compare(const std::uint8_t* corner, int image_width, float x, float y, const WindowValues& weights,
                   const WindowModel& expected) {
  const auto along = [&](const std::uint8_t* pixels)
                         HWY_ATTR { return blend(load(pixels), load(pixels + 1), Set(kTag, x)); };
  const Floats level = Set(kTag, corner[std::ptrdiff_t{kWindow / 2} * (image_width + 1)]);
  Floats values = Zero(kTag), squares = values, by_value = values, by_x = values, by_y = values;
  for (std::size_t column = 0; column < kWindow; column += hn::Lanes(kTag)) {
    const std::uint8_t* pixels = corner + column;
    Floats above = along(pixels);
    for (std::size_t i = column; i < weights.size(); i += kWindowPitch) {
      const Floats below = along(pixels += image_width);
      const Floats value = Sub(blend(above, below, Set(kTag, y)), level);
      const Floats weighted = Mul(value, LoadU(kTag, weights.data() + i));
      values = Add(values, weighted);
      squares = MulAdd(weighted, value, squares);
      by_value = MulAdd(value, LoadU(kTag, expected.weighted[0].data() + i), by_value);
      by_x = MulAdd(value, LoadU(kTag, expected.weighted[1].data() + i), by_x);
      by_y = MulAdd(value, LoadU(kTag, expected.weighted[2].data() + i), by_y);
      above = below;
    }
  }
  return {total(values), total(squares), {total(by_value), total(by_x), total(by_y)}};
}

PatchPixels blur(const std::uint8_t* image, int width, int height, int left, int top,
                 std::array<float, 2> smear) {
  constexpr int kMargin = static_cast<int>(kLongestSmear) / 2;
  constexpr int kPitch = 2 * kWindowPitch + 2 * kMargin;
  const int lanes = static_cast<int>(hn::Lanes(kTag));
  const float length = std::sqrt(smear[0] * smear[0] + smear[1] * smear[1]);
  const int copies = static_cast<int>(std::min(length, kLongestSmear - 1)) + 1;
  const float spacing = kLongestSmear / std::max(length, kLongestSmear) / static_cast<float>(copies);
  std::array<int, static_cast<std::size_t>(kLongestSmear)> shifts{};
  int reach = 0;  // Rows.
  for (int i = 0; i < copies; ++i) {
    const float along = (static_cast<float>(2 * i + 1 - copies)) * spacing / 2;
    const auto pixels = [&](int axis) { return static_cast<int>(std::lrint(along * smear[axis])); };
    shifts[i] = pixels(1) * kPitch + pixels(0);
    reach = std::max(reach, pixels(1) < 0 ? -pixels(1) : pixels(1));
  }

  // A sensor adds up light, which is about the square of a grey value.
  std::array<float, std::size_t{kPitch} * (kPatchSide + 2 * kMargin)> light;
  std::array<std::uint8_t, kPitch> edge{};
  for (int y = -reach; y < kPatchSide + reach; ++y) {
    const std::uint8_t* row = image + std::ptrdiff_t{std::clamp(top + y, 0, height - 1)} * width;
    const bool inside = left >= kMargin && left - kMargin + kPitch <= width;
    for (int x = 0; !inside && x < kPitch; ++x) edge[x] = row[std::clamp(left - kMargin + x, 0, width - 1)];
    for (int x = 0; x < kPitch; x += lanes) {
      const Floats grey = load((inside ? row + left - kMargin : edge.data()) + x);
      StoreU(Mul(grey, grey), kTag, &light[(y + kMargin) * kPitch + x]);
    }
  }
  const Floats share = Set(kTag, 1 / static_cast<float>(copies));
  PatchPixels patch{};
  std::array<std::uint8_t, kPitch> line{};
  for (int y = 0; y < kPatchSide; ++y) {
    for (int x = 0; x < kPatchSide; x += lanes) {
      const float* middle = &light[(y + kMargin) * kPitch + kMargin + x];
      Floats sum = Zero(kTag);
      for (int i = 0; i < copies; ++i) sum = Add(sum, LoadU(kTag, middle + shifts[i]));
      StoreU(DemoteTo(kBytes, NearestInt(Sqrt(Mul(sum, share)))), kBytes, &line[x]);
    }
    std::copy_n(line.begin(), kPatchSide, patch.begin() + std::ptrdiff_t{y} * kPatchSide);
  }
  return patch;
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(model);
HWY_EXPORT(compare);
HWY_EXPORT(blur);

void model_window(const PatchPixels& patch, const WindowPlace& place, const WindowValues& weights,
                  WindowModel& result) {
  HWY_DYNAMIC_DISPATCH(model)(patch, place, weights, result);
}

WindowSums compare_window(const std::uint8_t* corner, int image_width, float x, float y,
                          const WindowValues& weights, const WindowModel& expected) {
  return HWY_DYNAMIC_DISPATCH(compare)(corner, image_width, x, y, weights, expected);
}

PatchPixels smear_patch(const std::uint8_t* image, int width, int height, int left, int top,
                        std::array<float, 2> smear) {
  return HWY_DYNAMIC_DISPATCH(blur)(image, width, height, left, top, smear);
}

}  // namespace cairn
#endif
