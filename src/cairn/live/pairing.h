#pragma once

#include "cairn/live/inbox.h"

namespace cairn::live {

/// The messages of one frame.
struct Arrival {
  Received first;
  std::optional<Received> second{};
};

/// Takes the oldest of `firsts` with the nearest of `seconds` that is within `tolerance`, as soon as no
/// nearer one can come. It goes alone once its partner is overtaken, or several later frames have come
/// without it.
std::optional<Arrival> take_pair(Tray& firsts, Tray& seconds, Stamp tolerance);

}  // namespace cairn::live
