#pragma once

#include <string>

#include "cairn/core/run_log.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// The text of report.html: one page that needs no network. Long runs are thinned to bound its size.
std::string format_report(const RunLog& log, const NeuralMap& map);

/// What page/view.js draws: a line of JSON, and then at most `most_points` of `map`, which is of one piece.
std::string format_scene(const Trajectory& path, const NeuralMap& map, std::size_t most_points);

}  // namespace cairn
