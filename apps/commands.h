#pragma once

#include <CLI/CLI.hpp>

namespace cairn::app {

// Each adds a subcommand, whose callback does the work and sets the exit `status`.
void add_demo_command(CLI::App& app, int& status);
void add_run_command(CLI::App& app, int& status);
void add_localize_command(CLI::App& app, int& status);
void add_live_command(CLI::App& app, int& status);
void add_inspect_command(CLI::App& app, int& status);
void add_export_command(CLI::App& app, int& status);
void add_deblur_command(CLI::App& app, int& status);
void add_eval_command(CLI::App& app, int& status);
void add_simulate_command(CLI::App& app, int& status);
void add_vocabulary_command(CLI::App& app, int& status);
void add_options_command(CLI::App& app, int& status);

}  // namespace cairn::app
