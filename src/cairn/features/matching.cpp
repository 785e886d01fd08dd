#include "cairn/features/matching.h"

#include <algorithm>
#include <limits>

namespace cairn {

std::vector<DescriptorMatch> match_descriptors(std::span<const Descriptor> a, std::span<const Descriptor> b,
                                               int max_distance, float ratio) {
  constexpr int kFar = std::numeric_limits<int>::max();
  // A pair further apart than this can neither match nor spoil a match, so most pairs cost one comparison.
  const int relevant =
      static_cast<int>(std::min(256.F, static_cast<float>(max_distance) / std::min(ratio, 1.F)));
  std::vector<DescriptorMatch> nearest_to_b(b.size(), {-1, -1, kFar});
  std::vector<DescriptorMatch> matches;
  for (int i = 0; i < std::ssize(a); ++i) {
    const Descriptor descriptor = a[i];
    DescriptorMatch best{i, -1, kFar};
    int second = kFar;
    for (int j = 0; j < std::ssize(b); ++j) {
      const int distance = hamming(descriptor, b[j]);
      if (distance > relevant) [[likely]] {
        continue;
      }
      if (distance < nearest_to_b[j].distance) nearest_to_b[j] = {i, j, distance};
      second = std::min(second, std::max(distance, best.distance));
      if (distance < best.distance) best = {i, j, distance};
    }
    if (best.b >= 0 && best.distance <= max_distance &&
        static_cast<float>(best.distance) < ratio * static_cast<float>(second)) {
      matches.push_back(best);
    }
  }
  std::erase_if(matches, [&](const DescriptorMatch& match) { return nearest_to_b[match.b].a != match.a; });
  return matches;
}

}  // namespace cairn
