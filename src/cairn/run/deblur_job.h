#pragma once

#include <cstdint>

#include "cairn/run/job.h"

namespace cairn {

/// Which frames get a restored image.
enum class Restore : std::uint8_t { kBlurred, kAll, kNone };

/// Scores the frames of a camera's recording, or one image, and writes scores.csv and the restored frames.
/// Throws InputError if the output folder holds anything.
RunLog run_deblur(const Job& job, Restore which, Observer& observer);

}  // namespace cairn
