#pragma once

#include <algorithm>

#include "cairn/core/detection.h"

namespace cairn {

constexpr Box kWholeImage{0, 0, 1, 1};

inline float width(const Box& box) { return box.right - box.left; }
inline float height(const Box& box) { return box.bottom - box.top; }
inline float centre_x(const Box& box) { return (box.left + box.right) / 2; }
inline float centre_y(const Box& box) { return (box.top + box.bottom) / 2; }

/// 0 for a box that is inside out, as the intersection of two that do not meet is.
inline float area(const Box& box) { return std::max(width(box), 0.F) * std::max(height(box), 0.F); }

inline bool contains(const Box& box, float x, float y) {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

inline Box intersection(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

/// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  const float shared = area(intersection(a, b));
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

}  // namespace cairn
