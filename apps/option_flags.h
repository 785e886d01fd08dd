#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/options.h"

namespace cairn::app {

/// What a command line says about the options.
struct OptionRequest {
  std::string config;
  std::vector<std::string> assignments;
  std::vector<std::pair<std::string_view, std::string>> flags;

  /// Flags override --set, which overrides the config file.
  [[nodiscard]] Options resolve() const;
};

/// Adds --config, --set and a flag for each option. They fill `request`, which must outlive the parsing.
void add_option_flags(CLI::App& command, OptionRequest& request);

}  // namespace cairn::app
