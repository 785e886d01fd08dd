#pragma once

#include <span>
#include <vector>

#include "cairn/core/descriptor.h"

namespace cairn {

struct DescriptorMatch {
  int a = 0;
  int b = 0;
  int distance = 0;

  bool operator==(const DescriptorMatch&) const = default;
};

/// The pairs that are each other's nearest, at most `max_distance` apart, and nearer than `ratio` times the
/// distance from the one in `a` to its second nearest in `b`. In the order of `a`.
std::vector<DescriptorMatch> match_descriptors(std::span<const Descriptor> a, std::span<const Descriptor> b,
                                               int max_distance, float ratio);

}  // namespace cairn
