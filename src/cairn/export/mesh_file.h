#pragma once

#include "cairn/export/mesher.h"
#include "cairn/io/file.h"

namespace cairn {

struct MeshSize {
  std::size_t vertices = 0;
  std::size_t triangles = 0;
};

/// Binary PLY, streamed.
MeshSize write_ply(const Mesher& mesher, StagedFile& file);

/// Binary glTF, which is put together in memory. Its y is up: the map's (x, y, z) becomes (x, z, -y).
MeshSize write_glb(const Mesher& mesher, StagedFile& file);

}  // namespace cairn
