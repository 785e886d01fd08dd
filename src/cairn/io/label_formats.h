#pragma once

#include <filesystem>
#include <vector>

#include "cairn/core/class_id.h"

namespace cairn {

/// A SemanticKITTI file: 32 bits for each of a scan's `points`, with the class in the low 16.
std::vector<ClassId> read_point_labels(const std::filesystem::path& path, std::size_t points);

/// By rows, the grey values or palette indices of a PNG or PGM image, which must be of the given size.
std::vector<ClassId> read_label_image(const std::filesystem::path& path, int width, int height);

}  // namespace cairn
