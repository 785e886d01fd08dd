#pragma once

#include <span>
#include <vector>

#include "cairn/core/time.h"
#include "cairn/io/notes.h"

namespace cairn {

/// Marks the stamps that are repeated or out of order. A clock that jumps for good is only noted.
std::vector<bool> find_stray_stamps(std::span<const Stamp> stamps, Notes& notes);

}  // namespace cairn
