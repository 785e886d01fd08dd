#pragma once

#include <filesystem>
#include <string>

#include "cairn/core/options.h"

namespace cairn {

/// Applies the `key: value` lines of a YAML file to `options`. Errors give the file and line.
void load_config(const std::filesystem::path& path, Options& options);

/// Every option with its help, as YAML that `load_config` reads back exactly.
std::string format_config(const Options& options);

}  // namespace cairn
