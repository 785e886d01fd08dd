#pragma once

#include <algorithm>
#include <vector>

namespace cairn {

/// The upper of the middle two, if there are two. `values` must not be empty.
template <typename Value>
Value median(std::vector<Value> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace cairn
