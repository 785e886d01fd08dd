#include "cairn/export/export_map.h"

#include <tiny_gltf.h>

#include <cstring>
#include <set>

#include "cairn/io/cloud_file.h"
#include "cairn/io/file.h"
#include "cairn/io/map_file.h"
#include "cairn/map/classes.h"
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
    export_to("cloud.pcd", {.up = {{0, -2 * std::sin(angle), 2 * std::cos(angle)}}});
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
  EXPECT_THAT(message({.up = {{0, 0, 0}}}), HasSubstr("no direction"));
  EXPECT_THAT(message({.resolution = 1e-6}), HasSubstr("map.cairn: 325 neural points"));
  map.keyframes[0].points.resize(1);
  EXPECT_THAT(message({.resolution = 1}), HasSubstr("no surface shows"));
  map.keyframes[0].points.clear();
  EXPECT_THAT(message({}), HasSubstr("holds no surface"));
  EXPECT_EQ(read_file(old), "old");
}

// The floor as a camera holds it that looks along y, and 35 degrees down.
class CameraExport : public ExportTest {
 protected:
  CameraExport() {
    map.sparse.features = "orb";
    Keyframe& keyframe = map.keyframes[0];
    keyframe.world_from_sensor.setIdentity();
    for (PackedPoint& point : keyframe.points)
      point = pack(PointMove(camera_from_level)(unpack(point, kVoxel)), kVoxel);
    keyframe.colours.assign(keyframe.points.size(), {72, -28, -108});
  }

  // The bytes after the header.
  std::string body(const std::string& name, const std::string& last_line) {
    export_to(name);
    const std::string bytes = read_file(folder() / name);
    return bytes.substr(bytes.find(last_line) + last_line.size());
  }

  const Pose camera_from_level{Eigen::AngleAxisd(125 * kDegree, Eigen::Vector3d::UnitX())};
};

TEST_F(CameraExport, EveryFormatHoldsTheColours) {
  EXPECT_EQ(body("mesh.ply", "end_header\n").substr(15 + 12, 3), bytes_of(Rgb{200, 100, 20}));
  EXPECT_EQ(body("cloud.pcd", "DATA binary\n").substr(16 + 12, 4), bytes_of(0xC86414U));
  EXPECT_EQ(read_points("mesh.ply"), read_points("cloud.pcd"));
  const std::string las = body("cloud.las", "");
  EXPECT_EQ(las.substr(104, 3), bytes_of('\2', std::uint16_t{26}));
  EXPECT_EQ(las.substr(227 + 26 + 20, 6), bytes_of(std::array<std::uint16_t, 3>{0xC8C8, 0x6464, 0x1414}));

  export_to("mesh.glb");
  tinygltf::Model model;
  std::string error;
  ASSERT_TRUE(tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &error, folder() / "mesh.glb"));
  const tinygltf::Accessor& colours =
      model.accessors.at(model.meshes.at(0).primitives.at(0).attributes.at("COLOR_0"));
  const tinygltf::BufferView& view = model.bufferViews.at(colours.bufferView);
  EXPECT_EQ(view.byteLength, 8 * model.accessors[0].count);
  std::array<std::uint16_t, 4> linear{};
  std::memcpy(linear.data(), &model.buffers[0].data.at(view.byteOffset), sizeof linear);
  EXPECT_THAT(linear, testing::ElementsAre(37852, 8352, 458, 65535));
}

TEST_F(CameraExport, EveryFormatHoldsTheClasses) {
  constexpr ClassId kLabel = 259;
  map.keyframes[0].classes.assign(map.keyframes[0].points.size(), only_class(kLabel));
  const std::string ply = body("mesh.ply", "property uchar blue\nproperty ushort label\n");
  EXPECT_EQ(ply.substr(ply.find("end_header\n") + 11 + 17 + 12, 5), bytes_of(Rgb{200, 100, 20}, kLabel));
  EXPECT_EQ(body("cloud.pcd", "DATA binary\n").substr(20 + 12, 8), bytes_of(0xC86414U, 259U));
  EXPECT_THAT(read_file(folder() / "cloud.pcd"), HasSubstr("rgb label\nSIZE 4 4 4 4 4\nTYPE F F F F U\n"));
  EXPECT_EQ(read_points("mesh.ply"), read_points("cloud.pcd"));
  const std::string las = body("cloud.las", "");
  EXPECT_EQ(las.substr(96, 11), bytes_of(473U, 1U, '\2', std::uint16_t{28}));
  EXPECT_EQ(las.substr(227 + 54 + 2, 7), bytes_of('\3', '\0') + "label");
  EXPECT_EQ(las.substr(473 + 28 + 26, 2), bytes_of(kLabel));

  export_to("mesh.glb");
  tinygltf::Model model;
  std::string error;
  ASSERT_TRUE(tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &error, folder() / "mesh.glb"));
  const tinygltf::Accessor& labels =
      model.accessors.at(model.meshes.at(0).primitives.at(0).attributes.at("_LABEL"));
  const tinygltf::BufferView& view = model.bufferViews.at(labels.bufferView);
  EXPECT_EQ(view.byteLength, 4 * model.accessors[0].count);
  EXPECT_EQ(std::string(reinterpret_cast<const char*>(&model.buffers[0].data.at(view.byteOffset)), 4),
            bytes_of(259.0F));
}

TEST_F(CameraExport, GridsAndGlbAreUprightButCloudsStayInTheTrajectorysFrame) {
  const Eigen::Vector3d up = camera_from_level.linear().col(2);
  const Exported grid = export_to("found.pgm");
  EXPECT_LT((Eigen::Vector3d(grid.found_up.value().data()) - up).norm(), 0.01);
  EXPECT_FALSE(export_to("given.pgm", {.up = grid.found_up}).found_up);
  EXPECT_EQ(read_file(folder() / "found.pgm"), read_file(folder() / "given.pgm"));
  EXPECT_GT(std::ranges::count(read_file(folder() / "found.pgm"), '\xFE'), 6 * 3 / (0.08 * 0.08));
  EXPECT_EQ(export_to("mesh.glb").found_up, grid.found_up);
  export_to("cloud.pcd");
  for (const Eigen::Vector3f& point : read_points("cloud.pcd"))
    ASSERT_NEAR(up.dot(point.cast<double>()), -1, 0.01);
}

TEST_F(CameraExport, LandmarksAloneGiveCloudsAndNothingElse) {
  map.keyframes[0] = {};
  map.add_keyframe(shifted(10, 0, 0), EdgeKind::kOdometry);
  map.add_keyframe(shifted(0, 0, 0), EdgeKind::kRejectedLoop);
  map.voxel_size = 0;
  map.sparse = {"orb", false, {{{1, 2, 3}, {}, 77, {1, 0}}, {{4, 5, 6}, {}, 0, {2}}}};
  for (const char* name : {"cloud.ply", "cloud.pcd"}) {
    EXPECT_EQ(export_to(name).contents, "a cloud of 1 landmarks of unknown scale");
    EXPECT_EQ(read_points(name), Points({{11, 2, 3}}));
    EXPECT_THAT(read_file(folder() / name),
                testing::AllOf(HasSubstr("MMM"), testing::Not(HasSubstr("metres"))));
  }
  for (const char* name : {"mesh.glb", "grid.yaml"})
    EXPECT_THAT(refusal([&] { export_to(name); }),
                HasSubstr("map.cairn: the map has landmarks but no surface"));
}

TEST(MeshColours, VaryWithinAVoxelAndDifferOnTheTwoSidesOfAWall) {
  MadeMap map;
  map.colour_decoder = {};
  map.colour_decoder.hidden[0] = {1, 0, 1};
  map.colour_decoder.output[kColourDetails][0] = 1;  // The first detail adds (x + 1)^2 to green.
  map.add_point({0, 0, 0.02F}, {0, 0, 1});
  map.add_point({0, 0, -0.02F}, {0, 0, -1});
  map.keyframes[0].colours = {{100, 0, 0, 40}, {-100, 0, 0, 0}};
  std::set<int> greens;
  const auto check = [&](const MeshPiece& piece) {
    for (std::size_t i = 0; i < piece.vertices.size(); ++i) {
      const Eigen::Vector3d& at = piece.vertices[i];
      EXPECT_EQ(piece.colours.at(i)[0], at.z() > 0 ? 228 : 28);
      EXPECT_NEAR(piece.colours[i][1],
                  at.z() > 0 ? 128 + 40 * std::pow(std::clamp(at.x() / kVoxel, -0.7, 0.7) + 1, 2) : 128, 1);
      greens.insert(piece.colours[i][1]);
    }
  };
  Mesher(map, map.main_piece(), kVoxel / 4).run(check, /*painted=*/true);
  EXPECT_GT(greens.size(), 3);
}

}  // namespace
}  // namespace cairn
