#pragma once

#include <array>
#include <cstdint>

#include "cairn/core/class_id.h"

namespace cairn {

/// The classes on a neural point's surface: the two that it was seen as most, and the border between them.
/// map/classes.h decodes it. All zeros means that no label ever came near.
struct ClassFeature {
  static constexpr float kStepsPerOdds = 8;

  std::array<ClassId, 2> classes{};
  std::int8_t odds =
      0;  ///< The natural logarithm of the first class's odds against the second, at the point.
  std::array<std::int8_t, 3> slope{};  ///< Its rise over an eighth of a voxel along each of the point's axes.

  [[nodiscard]] bool known() const { return *this != ClassFeature{}; }

  bool operator==(const ClassFeature&) const = default;
};

}  // namespace cairn
