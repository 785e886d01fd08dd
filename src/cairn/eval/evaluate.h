#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cairn/core/pose.h"

namespace cairn {

enum class Pairing : std::uint8_t {
  kByTime,   ///< Each pose of the shorter trajectory with the other's nearest, within 0.01 s.
  kByOrder,  ///< For poses without times. The lengths must be equal.
};

/// The KITTI benchmark's mean error over segments of 100 to 800 m.
struct Drift {
  double percent = 0;
  double deg_per_100m = 0;
};

struct Evaluation {
  std::size_t pairs = 0;
  double path_m = 0;      ///< Along the paired true poses.
  double scale = 1;       ///< Applied to the estimate before every measure.
  double ate_rmse_m = 0;  ///< Position error after the best alignment.
  double rpe_rmse_m = 0;  ///< Error of the motion from each pair to the next.
  double rpe_rmse_deg = 0;
  std::optional<Drift> drift;  ///< Nothing for a path under 100 m.
};

/// Aligns rigidly or, `with_scale`, by a similarity. Throws InputError if fewer than two poses pair.
Evaluation evaluate(const Trajectory& estimate, const Trajectory& truth, bool with_scale,
                    Pairing pairing = Pairing::kByTime);

}  // namespace cairn
