#pragma once

#include <fmt/core.h>

#include <utility>

#include "cairn/error.h"

namespace cairn {

/// Bad input or usage. The message names the file, the cause and the way out; the program exits with 2.
class InputError : public api::InputError {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : api::InputError(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cairn
