#include "cairn/export/export_map.h"

#include <tiny_gltf.h>

#include "cairn/io/cloud_file.h"
#include "cairn/io/file.h"
#include "cairn/io/map_file.h"
#include "export/made_maps.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

using testing::HasSubstr;

class ExportTest : public FolderTest {
 protected:
  ExportTest() { map.add_sheet({-1, 2, -1}, {6, 0, 0}, {0, 3, 0}); }

  Exported export_to(const std::string& name, const ExportOptions& options = {}) {
    return export_map(write("map.cairn", serialize_map(map)), folder() / name, options);
  }

  Points read_points(const std::string& name) {
    Notes notes;
    return CloudFileReader().read(folder() / name, {}, notes).points;
  }

  MadeMap map{shifted(0, 0, 0.05)};
};

TEST_F(ExportTest, PlyAndPcdHoldTheMeshAndItsVertices) {
  const MeshPiece mesh = whole_mesh(map, 0.125);
  Points vertices;
  for (const Eigen::Vector3d& vertex : mesh.vertices) vertices.push_back(vertex.cast<float>());
  std::string faces;
  for (const Triangle& triangle : mesh.triangles) faces += bytes_of('\3', triangle);

  EXPECT_EQ(export_to("mesh.ply").resolution, 0.125);
  export_to("cloud.pcd");
  EXPECT_EQ(read_points("mesh.ply"), vertices);
  EXPECT_EQ(read_points("cloud.pcd"), vertices);
  const std::string bytes = read_file(folder() / "mesh.ply");
  EXPECT_THAT(bytes, HasSubstr(fmt::format("element face {}\n", mesh.triangles.size())));
  EXPECT_TRUE(bytes.substr(bytes.find("end_header\n") + 11 + 12 * vertices.size()) == faces);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder()), {}), 3);
}

TEST_F(ExportTest, GlbHasYUp) {
  export_to("mesh.glb");
  tinygltf::Model model;
  std::string error;
  ASSERT_TRUE(tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &error, folder() / "mesh.glb"))
      << error;
  const tinygltf::Primitive& primitive = model.meshes.at(0).primitives.at(0);
  const tinygltf::Accessor& positions = model.accessors.at(primitive.attributes.at("POSITION"));
  EXPECT_THAT(positions.minValues, testing::Pointwise(testing::DoubleNear(1e-5), {-1.125, -0.95, -5.125}));
  EXPECT_THAT(positions.maxValues, testing::Pointwise(testing::DoubleNear(1e-5), {5.125, -0.95, -1.875}));
  EXPECT_EQ(model.accessors.at(primitive.indices).count, 3 * whole_mesh(map, 0.125).triangles.size());
}

TEST_F(ExportTest, EitherNameOfAGridWritesBothFiles) {
  export_to("a.yaml");
  export_to("b.pgm");
  EXPECT_THAT(read_file(folder() / "b.yaml"),
              HasSubstr("image: \"b.pgm\"\nmode: trinary\nresolution: 0.08\n"));
  EXPECT_EQ(read_file(folder() / "a.pgm"), read_file(folder() / "b.pgm"));
}

TEST_F(ExportTest, UpTurnsATiltedMapLevel) {
  for (const double angle : {0.5, std::numbers::pi}) {
    map.keyframes[0].world_from_sensor = Pose(Eigen::AngleAxisd(angle, Eigen::Vector3d::UnitX()));
    export_to("cloud.pcd", {.up = {0, -2 * std::sin(angle), 2 * std::cos(angle)}});
    for (const Eigen::Vector3f& point : read_points("cloud.pcd")) ASSERT_NEAR(point.z(), -1, 1e-3);
  }
}

TEST_F(ExportTest, LeavesOutPiecesThatOnlyARejectedLoopTies) {
  export_to("before.pcd");
  map.add_keyframe(shifted(0, 0, 5), EdgeKind::kRejectedLoop);
  map.add_sphere(1);
  EXPECT_EQ(export_to("after.pcd").keyframes_left_out, 1);
  EXPECT_EQ(read_points("after.pcd"), read_points("before.pcd"));
}

TEST_F(ExportTest, NeverOverwritesTheMap) {
  const std::string bytes = serialize_map(map);
  const std::filesystem::path path = write("map.pgm", bytes);
  std::filesystem::create_symlink(path, folder() / "link.ply");
  for (const char* name : {"./map.pgm", "map.yaml", "link.ply", "new/../map.pgm"})
    EXPECT_THAT(refusal([&] { export_map(path, folder() / name); }), HasSubstr("the map itself")) << name;
  EXPECT_EQ(read_file(path), bytes);
}

TEST_F(ExportTest, RefusalsNameTheCauseAndKeepTheOldOutput) {
  const std::filesystem::path old = write("mesh.ply", "old");
  const auto message = [&](const ExportOptions& options) {
    return refusal([&] { export_to("mesh.ply", options); });
  };
  EXPECT_THAT(refusal([&] { export_to("mesh.obj"); }), HasSubstr("mesh.obj: the ending"));
  EXPECT_THAT(message({.resolution = 0}), HasSubstr("above 0"));
  EXPECT_THAT(message({.resolution = NAN}), HasSubstr("above 0"));
  EXPECT_THAT(message({.up = {0, 0, 0}}), HasSubstr("no direction"));
  EXPECT_THAT(message({.resolution = 1e-6}), HasSubstr("map.cairn: 325 neural points"));
  map.keyframes[0].points.resize(1);
  EXPECT_THAT(message({.resolution = 1}), HasSubstr("no surface shows"));
  map.keyframes[0].points.clear();
  EXPECT_THAT(message({}), HasSubstr("holds no surface"));
  EXPECT_EQ(read_file(old), "old");
}

}  // namespace
}  // namespace cairn
