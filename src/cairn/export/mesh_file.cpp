#include "cairn/export/mesh_file.h"

#include <tiny_gltf.h>

#include <sstream>
#include <utility>

#include "cairn/core/error.h"
#include "cairn/export/binary.h"

namespace cairn {
namespace {

constexpr std::size_t kMostGlbBytes = 512 * kMebibyte;

// Appends `bytes` to the model's one buffer, and returns an accessor to them.
tinygltf::Accessor& add_array(tinygltf::Model& model, const std::string& bytes, int target) {
  std::vector<unsigned char>& data = model.buffers.front().data;
  tinygltf::Accessor& accessor = model.accessors.emplace_back();
  accessor.bufferView = static_cast<int>(model.bufferViews.size());
  tinygltf::BufferView& view = model.bufferViews.emplace_back();
  view.buffer = 0;
  view.byteOffset = data.size();
  view.byteLength = bytes.size();
  view.target = target;
  data.insert(data.end(), bytes.begin(), bytes.end());
  return accessor;
}

// A scene of one matt grey mesh, with positions from accessor 0 and indices from accessor 1.
tinygltf::Model empty_model() {
  tinygltf::Model model;
  model.asset.generator = "Cairn";
  model.buffers.emplace_back();
  tinygltf::PbrMetallicRoughness& material = model.materials.emplace_back().pbrMetallicRoughness;
  material.baseColorFactor = {0.7, 0.7, 0.7, 1};
  material.metallicFactor = 0;
  tinygltf::Primitive& primitive = model.meshes.emplace_back().primitives.emplace_back();
  primitive.attributes["POSITION"] = 0;
  primitive.indices = 1;
  primitive.material = 0;
  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  model.nodes.emplace_back().mesh = 0;
  model.scenes.emplace_back().nodes = {0};
  model.defaultScene = 0;
  return model;
}

}  // namespace

MeshSize write_ply(const Mesher& mesher, StagedFile& file) {
  // All vertices must come before the first face, so the faces wait in a file that is never published.
  StagedFile faces(file.path().string() + ".faces");
  MeshSize size;
  std::string bytes;
  file.append(ply_header(0, 0));
  mesher.run([&](const MeshPiece& piece) {
    bytes.clear();
    for (const Eigen::Vector3d& vertex : piece.own())
      append_bytes(bytes, Eigen::Vector3f(vertex.cast<float>()));
    file.append(bytes);
    bytes.clear();
    for (const Triangle& triangle : piece.triangles)
      append_bytes(bytes, std::uint8_t{3}, piece.numbered(triangle));
    faces.append(bytes);
    size.vertices += piece.own_vertices;
    size.triangles += piece.triangles.size();
  });
  file.append(faces);
  file.write_at(0, ply_header(size.vertices, size.triangles));
  return size;
}

MeshSize write_glb(const Mesher& mesher, StagedFile& file) {
  std::string positions;
  std::string indices;
  Eigen::AlignedBox3f box;
  mesher.run([&](const MeshPiece& piece) {
    for (const Eigen::Vector3d& vertex : piece.own()) {
      const Eigen::Vector3f y_up = Eigen::Vector3d(vertex.x(), vertex.z(), -vertex.y()).cast<float>();
      box.extend(y_up);
      append_bytes(positions, y_up);
    }
    for (const Triangle& triangle : piece.triangles) append_bytes(indices, piece.numbered(triangle));
    if (positions.size() + indices.size() > kMostGlbBytes) {
      throw InputError(
          "{}: the mesh passes the limit of {} MiB for .glb; choose a coarser --resolution, or .ply",
          file.path().string(), kMostGlbBytes / kMebibyte);
    }
  });
  const MeshSize size{positions.size() / sizeof(Eigen::Vector3f), indices.size() / sizeof(Triangle)};

  tinygltf::Model model = empty_model();
  tinygltf::Accessor& vertices = add_array(model, std::exchange(positions, {}), TINYGLTF_TARGET_ARRAY_BUFFER);
  vertices.type = TINYGLTF_TYPE_VEC3;
  vertices.componentType = TINYGLTF_COMPONENT_TYPE_FLOAT;
  vertices.count = size.vertices;
  vertices.minValues.assign(box.min().begin(), box.min().end());
  vertices.maxValues.assign(box.max().begin(), box.max().end());
  tinygltf::Accessor& corners =
      add_array(model, std::exchange(indices, {}), TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER);
  corners.type = TINYGLTF_TYPE_SCALAR;
  corners.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  corners.count = 3 * size.triangles;

  std::ostringstream stream;
  tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, stream, /*prettyPrint=*/false, /*writeBinary=*/true);
  file.append(stream.view());
  return size;
}

}  // namespace cairn
