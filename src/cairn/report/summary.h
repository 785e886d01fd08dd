#pragma once

#include <string>

#include "cairn/core/run_log.h"

namespace cairn {

/// The text of summary.json (docs/report.md). Bytes that are not UTF-8 become U+FFFD.
std::string format_summary(const RunLog& log);

}  // namespace cairn
