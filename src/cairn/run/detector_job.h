#pragma once

#include <optional>

#include "cairn/core/options.h"
#include "cairn/slam/object_watch.h"

namespace cairn {

/// The detector that the options name, if any. Throws InputError if the file is none.
std::optional<Spotter> open_detector(const Options& options);

}  // namespace cairn
