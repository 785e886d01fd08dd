#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cairn/map/neural_map.h"

namespace cairn {

/// The bytes of a map file (docs/map-format.md). Throws InputError rather than write one that would not open.
std::string serialize_map(const NeuralMap& map);

/// The exact inverse. Throws InputError, naming `source` and the cause, for anything but a whole, valid map.
NeuralMap parse_map(std::string_view bytes, const std::string& source);

NeuralMap load_map(const std::filesystem::path& path);

}  // namespace cairn
