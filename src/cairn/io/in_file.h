#pragma once

#include <filesystem>

#include "cairn/core/error.h"

namespace cairn {

/// Runs `action`, and puts the file's name before the message of a refusal.
template <typename Action>
auto in_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

}  // namespace cairn
