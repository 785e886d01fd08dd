#pragma once

#include "cairn/vision/two_view.h"

namespace cairn {

/// How badly the scene that one motion makes of `pairs` fits the `earlier` views too, once all are adjusted
/// together. Two views of a plane allow two motions, but only one of them gives a plane that stays put.
double misfit_in_all(const Pose& second_from_first, std::span<const RayPair> pairs,
                     std::span<const std::vector<RayPair>> earlier);

}  // namespace cairn
