#pragma once

// The sections that only a camera's map has. See docs/map-format.md.

#include "cairn/io/map_container.h"
#include "cairn/map/neural_map.h"

namespace cairn {

void write_colours(ContainerWriter& out, const NeuralMap& map);

/// `map` must have its points already.
void read_colours(SectionReader& in, NeuralMap& map, const std::string& source);

void write_landmarks(ContainerWriter& out, const SparseMap& sparse);
SparseMap read_landmarks(SectionReader& in);

void write_objects(ContainerWriter& out, const NeuralMap& map);

/// `map` must have its keyframes and landmarks already.
void read_objects(SectionReader& in, NeuralMap& map);

}  // namespace cairn
