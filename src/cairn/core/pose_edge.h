#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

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

  /// One camera measures each keyframe in a unit of its own. This is the logarithm of b's in a's, with its
  /// variance; 0 for a sensor that knows its scale. Maps are saved in one unit, so neither is.
  double log_scale = 0;
  double scale_variance = 0;
};

/// A keyframe that a walk along edges came to.
struct Reached {
  KeyframeId keyframe = 0;
  double distance = 0;            ///< Metres along the edges.
  const PoseEdge* via = nullptr;  ///< The last of them; null at the start.
};

struct WalkLimits {
  double distance = std::numeric_limits<double>::infinity();
  bool loops = true;  ///< Whether to follow accepted loops as well as odometry.
};

/// The keyframes connected to `start`, nearest first. There are `keyframes` in all.
std::vector<Reached> walk_edges(std::size_t keyframes, std::span<const PoseEdge> edges, KeyframeId start,
                                const WalkLimits& limits = {});

/// Names each keyframe's piece by its lowest keyframe.
std::vector<KeyframeId> label_pieces(std::size_t keyframes, std::span<const PoseEdge> edges);

}  // namespace cairn
