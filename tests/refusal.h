#pragma once

#include <string>

#include "cairn/core/error.h"

namespace cairn {

/// The message with which `action` is refused, or "accepted".
template <typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace cairn
