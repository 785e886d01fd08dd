#pragma once

#include <string_view>

namespace cairn {

/// page/report.html with its style and scripts in place. `{{run}}` and then `{{points}}` mark where data
/// goes.
std::string_view page_template();

/// page/view.html, whole. It fetches its data while a job runs.
std::string_view view_page();

}  // namespace cairn
