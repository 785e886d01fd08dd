#pragma once

#include <string>

#include "cairn/core/run_log.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// The text of report.html: one page that needs no network. Long runs are thinned to bound its size.
std::string format_report(const RunLog& log, const NeuralMap& map);

}  // namespace cairn
