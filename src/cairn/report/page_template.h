#pragma once

#include <string_view>

namespace cairn {

/// page/report.html with its style and scripts in place. `{{run}}` and then `{{points}}` mark where data
/// goes.
std::string_view page_template();

}  // namespace cairn
