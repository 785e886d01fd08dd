#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace cairn {

/// Bad input or usage. The message names the file, the cause and the way out; the program exits with 2.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cairn
