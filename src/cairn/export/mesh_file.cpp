#include "cairn/export/mesh_file.h"

#include <tiny_gltf.h>

#include <cmath>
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

// glTF's colours are linear, so eight bits would band in the dark. The fourth number is the opacity.
std::array<std::uint16_t, 4> linear_colour(const Rgb& colour) {
  static const std::array<std::uint16_t, 256> table = [] {
    std::array<std::uint16_t, 256> linear{};
    for (int level = 0; level < 256; ++level) {
      const double value = level / 255.0;
      linear[level] =
          std::lround(65535 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4)));
    }
    return linear;
  }();
  return {table[colour[0]], table[colour[1]], table[colour[2]], 65535};
}

void add_colours(tinygltf::Model& model, const std::string& colours, std::size_t count) {
  model.meshes.front().primitives.front().attributes["COLOR_0"] = static_cast<int>(model.accessors.size());
  model.materials.front().pbrMetallicRoughness.baseColorFactor = {1, 1, 1, 1};
  tinygltf::Accessor& accessor = add_array(model, colours, TINYGLTF_TARGET_ARRAY_BUFFER);
  accessor.type = TINYGLTF_TYPE_VEC4;
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT;
  accessor.normalized = true;
  accessor.count = count;
}

// As floats, because each element of a vertex attribute must start at a multiple of four bytes.
void add_classes(tinygltf::Model& model, const std::string& classes, std::size_t count) {
  model.meshes.front().primitives.front().attributes["_LABEL"] = static_cast<int>(model.accessors.size());
  tinygltf::Accessor& accessor = add_array(model, classes, TINYGLTF_TARGET_ARRAY_BUFFER);
  accessor.type = TINYGLTF_TYPE_SCALAR;
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_FLOAT;
  accessor.count = count;
}

}  // namespace

MeshSize write_ply(const Mesher& mesher, StagedFile& file) {
  // All vertices must come before the first face, so the faces wait in a file that is never published.
  StagedFile faces(file.path().string() + ".faces");
  MeshSize size;
  std::string bytes;
  const PointFields fields = mesher.fields();
  file.append(ply_header(fields, 0, 0));
  const auto write = [&](const MeshPiece& piece) {
    bytes.clear();
    for (std::size_t i = 0; i < piece.own_vertices; ++i) {
      append_bytes(bytes, Eigen::Vector3f(piece.vertices[i].cast<float>()));
      if (fields.coloured) append_bytes(bytes, piece.colours[i]);
      if (fields.labelled) append_bytes(bytes, piece.classes[i]);
    }
    file.append(bytes);
    bytes.clear();
    for (const Triangle& triangle : piece.triangles)
      append_bytes(bytes, std::uint8_t{3}, piece.numbered(triangle));
    faces.append(bytes);
    size.vertices += piece.own_vertices;
    size.triangles += piece.triangles.size();
  };
  mesher.run(write, /*painted=*/true);
  file.append(faces);
  file.write_at(0, ply_header(fields, size.vertices, size.triangles));
  return size;
}

MeshSize write_glb(const Mesher& mesher, StagedFile& file) {
  std::string positions;
  std::string indices;
  std::string colours;
  std::string classes;
  Eigen::AlignedBox3f box;
  const auto gather = [&](const MeshPiece& piece) {
    for (const Eigen::Vector3d& vertex : piece.own()) {
      const Eigen::Vector3f y_up = Eigen::Vector3d(vertex.x(), vertex.z(), -vertex.y()).cast<float>();
      box.extend(y_up);
      append_bytes(positions, y_up);
    }
    for (std::size_t i = 0; i < piece.own_vertices && !piece.colours.empty(); ++i)
      append_bytes(colours, linear_colour(piece.colours[i]));
    for (std::size_t i = 0; i < piece.own_vertices && !piece.classes.empty(); ++i)
      append_bytes(classes, static_cast<float>(piece.classes[i]));
    for (const Triangle& triangle : piece.triangles) append_bytes(indices, piece.numbered(triangle));
    if (positions.size() + indices.size() + colours.size() + classes.size() > kMostGlbBytes) {
      throw InputError(
          "{}: the mesh passes the limit of {} MiB for .glb; choose a coarser --resolution, or .ply",
          file.path().string(), kMostGlbBytes / kMebibyte);
    }
  };
  mesher.run(gather, /*painted=*/true);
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
  if (!colours.empty()) add_colours(model, std::exchange(colours, {}), size.vertices);
  if (!classes.empty()) add_classes(model, std::exchange(classes, {}), size.vertices);

  std::ostringstream stream;
  tinygltf::TinyGLTF().WriteGltfSceneToStream(&model, stream, /*prettyPrint=*/false, /*writeBinary=*/true);
  file.append(stream.view());
  return size;
}

}  // namespace cairn
