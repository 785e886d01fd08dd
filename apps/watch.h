#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>

#include "cairn/run/job.h"

namespace cairn::app {

/// What a command line says about the live view.
struct ViewRequest {
  bool wanted = false;
  std::optional<int> port;
};

/// Adds --view and --view-port. They fill `request`, which must outlive the parsing.
void add_view_flags(CLI::App& command, ViewRequest& request);

/// Shows `work` on the console, and in a browser if `view` asks for that. Returns the exit status.
int watch_job(const Job& job, const ViewRequest& view, const std::function<RunLog(Observer&)>& work);

}  // namespace cairn::app
