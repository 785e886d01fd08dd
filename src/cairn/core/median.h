#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace cairn {

/// The later of the middle two in `order`, if there are two. `values` must not be empty.
template <typename Value, typename Order = std::ranges::less>
Value median(std::vector<Value> values, Order order = {}) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle, order);
  return *middle;
}

}  // namespace cairn
