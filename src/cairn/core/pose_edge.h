#pragma once

#include <cstdint>

#include "cairn/core/pose.h"

namespace cairn {

using KeyframeId = std::uint32_t;

enum class EdgeKind : std::uint8_t {
  kOdometry = 0,
  kLoop = 1,
  kRejectedLoop = 2,  ///< Outvoted for now. It holds nothing together, but later loops may restore it.
};

/// A measured pose of keyframe `b` in the frame of keyframe `a`.
struct PoseEdge {
  KeyframeId a = 0;
  KeyframeId b = 0;
  Pose a_from_b = Pose::Identity();
  Matrix6d covariance = Matrix6d::Identity();  ///< Of the error e in a_from_b * exp(e).
  EdgeKind kind = EdgeKind::kOdometry;
};

}  // namespace cairn
