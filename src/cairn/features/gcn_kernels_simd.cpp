#include <algorithm>
#include <bit>

#include "cairn/features/gcn_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cairn/features/gcn_kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

// Eight lanes fit inside the smallest map, and their mask inside a byte.
using Tag = hn::CappedTag<float, 8>;
constexpr Tag kTag;

HWY_INLINE std::uint64_t bits_of(hn::Mask<Tag> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(kTag, mask, bytes.data());
  return bytes[0];
}

std::vector<Keypoint> peaks(const Tensor& score, int width, int height, int border, float least) {
  const int lanes = static_cast<int>(hn::Lanes(kTag));
  const int end = width - border;
  std::vector<Keypoint> found;
  if (end - border < lanes) return found;
  found.reserve(score.values.size() / 25);

  for (int y = border; y < height - border; ++y) {
    const float* middle = score.pixel(0, y);
    for (int next = border; next < end; next += lanes) {
      const int x = std::min(next, end - lanes);  // The last vector overlaps the one before.
      const auto highest = [&](const float* row) HWY_ATTR {
        return Max(Max(LoadU(kTag, row + x - 1), LoadU(kTag, row + x)), LoadU(kTag, row + x + 1));
      };
      const auto before =
          Max(highest(middle - score.shape.width), Max(LoadU(kTag, middle + x - 1), Set(kTag, least)));
      const auto after = Max(highest(middle + score.shape.width), LoadU(kTag, middle + x + 1));
      const auto centre = LoadU(kTag, middle + x);
      for (auto bits = bits_of(And(Gt(centre, before), Ge(centre, after))) >> (next - x); bits != 0;
           bits &= bits - 1) {
        const int column = next + std::countr_zero(bits);
        found.push_back({{column, y}, 1, middle[column]});
      }
    }
  }
  return found;
}

Descriptor signs(const Tensor& field, float x, float y) {
  x = std::clamp(x, 0.F, static_cast<float>(field.shape.width - 1));
  y = std::clamp(y, 0.F, static_cast<float>(field.shape.height - 1));
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const int right = std::min(left + 1, field.shape.width - 1);
  const int bottom = std::min(top + 1, field.shape.height - 1);
  const std::array cells{field.pixel(left, top), field.pixel(right, top), field.pixel(left, bottom),
                         field.pixel(right, bottom)};
  const float across = x - static_cast<float>(left);
  const float down = y - static_cast<float>(top);
  const std::array weights{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down,
                           across * down};

  Descriptor descriptor{};
  for (std::size_t part = 0; part < descriptor.size(); ++part) {
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(kTag)) {
      const auto add = [&](int cell, hn::Vec<Tag> sum) {
        return MulAdd(Set(kTag, weights[cell]), LoadU(kTag, cells[cell] + 64 * part + bit), sum);
      };
      bits |= bits_of(Gt(add(3, add(2, add(1, add(0, Zero(kTag))))), Zero(kTag))) << bit;
    }
    descriptor[part] = bits;
  }
  return descriptor;
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(peaks);
HWY_EXPORT(signs);

std::vector<Keypoint> find_peaks(const Tensor& score, int width, int height, int border, float least) {
  return HWY_DYNAMIC_DISPATCH(peaks)(score, width, height, border, least);
}

Descriptor sample_signs(const Tensor& field, float x, float y) {
  return HWY_DYNAMIC_DISPATCH(signs)(field, x, y);
}

}  // namespace cairn
#endif
