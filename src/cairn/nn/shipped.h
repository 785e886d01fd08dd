#pragma once

#include <string>
#include <string_view>

namespace cairn {

/// The bytes of a network or vocabulary in models/, as built into the program. Throws InputError if there is
/// none.
std::string_view shipped_file(std::string_view name);

inline std::string_view shipped_model(std::string_view name) {
  return shipped_file(std::string(name) + ".onnx");
}

}  // namespace cairn
