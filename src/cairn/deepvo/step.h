#pragma once

#include <cstdint>
#include <span>

#include "cairn/core/pose.h"

namespace cairn {

/// The motion from the frame before to this one.
struct Step {
  enum class Kind : std::uint8_t {
    kBlind,  ///< No motion is known: an image is blank, or frames are missing between the two.
    kKnown,
    kCut,  ///< The network gave a motion, but the images look unrelated.
  };

  Kind kind = Kind::kBlind;
  double seconds = 0;
  Pose previous_from_current = Pose::Identity();
  double deviation = 0;  ///< Of its length, in metres.
};

/// Gives each short stretch of blind steps the velocity that leads from the steps before it to those after.
void fill_blind_steps(std::span<Step> steps);

}  // namespace cairn
