#pragma once

#include <cstdint>

namespace cairn {

/// A semantic class, by the number that its labels or its detector give it.
using ClassId = std::uint16_t;

constexpr ClassId kNoClass = 0;

}  // namespace cairn
