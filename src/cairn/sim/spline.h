#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace cairn::sim {

/// A cubic B-spline over two or more evenly spaced samples. It goes on straight beyond both ends.
template <typename Value>
struct Spline {
  std::vector<Value> samples;
  double step = 1;

  double span() const { return step * static_cast<double>(samples.size() - 1); }

  Value operator()(double at) const {
    const double whole = std::floor(at / step);
    const double u = at / step - whole;
    const double v = 1 - u;
    const auto i = static_cast<std::ptrdiff_t>(whole);
    return (v * v * v * sample(i - 1) + (4 - 3 * u * u * (1 + v)) * sample(i) +
            (4 - 3 * v * v * (1 + u)) * sample(i + 1) + u * u * u * sample(i + 2)) /
           6;
  }

 private:
  Value sample(std::ptrdiff_t i) const {
    const std::ptrdiff_t base = std::clamp<std::ptrdiff_t>(i, 0, std::ssize(samples) - 2);
    return samples[base] + static_cast<double>(i - base) * (samples[base + 1] - samples[base]);
  }
};

}  // namespace cairn::sim
