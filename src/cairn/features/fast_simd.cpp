#include <algorithm>
#include <bit>

#include "cairn/features/fast.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cairn/features/fast_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

// NOLINTBEGIN(modernize-avoid-c-arrays): vector types lose their attributes as template arguments.
HWY_BEFORE_NAMESPACE();
namespace cairn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

constexpr int kMostLanes = 64;
using Tag = hn::CappedTag<std::uint8_t, kMostLanes>;
using V = hn::Vec<Tag>;
constexpr Tag kTag;

// The highest value that all of some nine neighbours on the circle reach.
HWY_INLINE V brightest_arc(const V (&circle)[16]) {
  V two[8];
  V four[8];
  V best = Zero(kTag);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) two[i] = Min(circle[2 * i], circle[2 * i + 1]);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) four[i] = Min(two[i], two[(i + 1) % 8]);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const V ninth = Max(circle[(2 * i + 15) % 16], circle[(2 * i + 8) % 16]);
    best = Max(best, Min(Min(four[i], four[(i + 2) % 8]), ninth));
  }
  return best;
}

// By how much the best arc differs from the centre.
HWY_INLINE V contrast(const std::uint8_t* at, std::ptrdiff_t width) {
  constexpr std::array<int, 16> kSine{0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  V circle[16];
#pragma GCC unroll 16
  for (int i = 0; i < 16; ++i) circle[i] = LoadU(kTag, at + kSine[i] * width + kSine[(i + 4) % 16]);
  const V brighter = SaturatedSub(brightest_arc(circle), LoadU(kTag, at));
#pragma GCC unroll 16
  for (V& pixel : circle) pixel = Not(pixel);
  return Max(brighter, SaturatedSub(brightest_arc(circle), Not(LoadU(kTag, at))));
}

std::vector<Keypoint> corners(const GreyImage& image, int margin, int threshold) {
  const int lanes = static_cast<int>(hn::Lanes(kTag));
  const int end = image.width - margin;
  const int bottom = image.height - margin;
  std::vector<Keypoint> found;
  if (end <= margin) return found;
  found.reserve(image.pixels.size() / 64);

  GreyImage scores(image.width + kMostLanes, 3);  // Of the last three rows.
  std::vector<std::uint8_t> padded;
  for (int lowest = margin; lowest <= bottom; ++lowest) {
    std::uint8_t* below = scores.row(lowest % 3);
    if (lowest < bottom) {
      // A row's last vector reads on into the next row, so near the image's end it needs a copy.
      const std::uint8_t* row = image.row(lowest);
      if ((image.height - lowest - 4) * image.width < kMostLanes) {
        padded.assign(image.row(lowest - 3), image.row(lowest + 4));
        padded.resize(padded.size() + kMostLanes);
        row = padded.data() + (row - image.row(lowest - 3));
      }
      for (int x = margin; x < end; x += lanes) StoreU(contrast(row + x, image.width), kTag, below + x);
    }
    std::fill(below + (lowest < bottom ? end : 0), below + scores.width, 0);

    const std::uint8_t* middle = scores.row((lowest + 2) % 3);
    const std::uint8_t* above = scores.row((lowest + 1) % 3);
    for (int x = margin; x < end; x += lanes) {
      V rival = Set(kTag, static_cast<std::uint8_t>(threshold));
#pragma GCC unroll 8
      for (const std::uint8_t* at : std::array<const std::uint8_t*, 8>{
               above - 1, above, above + 1, middle - 1, middle + 1, below - 1, below, below + 1}) {
        rival = Max(rival, LoadU(kTag, at + x));
      }
      std::array<std::uint8_t, 8> mask{};
      StoreMaskBits(kTag, Ne(SaturatedSub(LoadU(kTag, middle + x), rival), Zero(kTag)), mask.data());
      for (auto bits = std::bit_cast<std::uint64_t>(mask); bits != 0; bits &= bits - 1) {
        const int column = x + std::countr_zero(bits);
        found.push_back({{column, lowest - 1}, 1, static_cast<float>(middle[column] - 1)});
      }
    }
  }
  return found;
}

}  // namespace
}  // namespace cairn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
// NOLINTEND(modernize-avoid-c-arrays)

#if HWY_ONCE
namespace cairn {

HWY_EXPORT(corners);

std::vector<Keypoint> fast_corners(const GreyImage& image, int margin, int threshold) {
  return HWY_DYNAMIC_DISPATCH(corners)(image, margin, threshold);
}

}  // namespace cairn
#endif
