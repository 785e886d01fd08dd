#pragma once

#include <vector>

#include "cairn/core/run_log.h"
#include "cairn/map/neural_map.h"
#include "cairn/map/pose_solver.h"

namespace cairn {

/// What mapping or localising a recording gives.
struct Outcome {
  RunLog log;
  NeuralMap map;
  std::vector<SweepPose> sweeps;  ///< For each of `log.frames`, in the world's frame.
  std::vector<Trajectory>
      other_pieces;  ///< Tracked, but never tied to the main piece; each in its own frame.
};

}  // namespace cairn
