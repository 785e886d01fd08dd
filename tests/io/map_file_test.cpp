#include "cairn/io/map_file.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>

#include <functional>
#include <limits>

#include "cairn/core/random.h"
#include "cairn/io/map_container.h"
#include "io/folder_fixture.h"

namespace cairn {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// What tests/io/version1.cairn holds. All numbers are exact in binary, and neither may ever change.
NeuralMap version1_map() {
  NeuralMap map;
  map.voxel_size = 0.375F;
  float weight = -2;
  const auto next = [&] { return weight += 1.0F / 64; };
  for (Decoder::Unit& unit : map.decoder.units) {
    std::ranges::generate(unit.position, next);
    std::ranges::generate(unit.feature, next);
    unit.bias = next();
    unit.output = next();
  }
  map.decoder.bias = next();

  Pose turn;
  turn.matrix() << 0, -1, 0, 1.5, 1, 0, 0, -2.25, 0, 0, 1, 1000.125, 0, 0, 0, 1;
  const PackedPoint first{{-32000, 1, 258}, {1, -2, 3, 127}, {-128, 2, 3, 4, 5, 6, 7, 127}, 48, 255};
  const PackedPoint second{{7, -8, 9}, {-127, 0, 0, 5}, {0, 0, 0, 0, 0, 0, 0, -1}, 1, 0};
  map.keyframes = {{Pose::Identity(), Stamp(-5), 0, 0, {first, second}, {0, 255, 7}},
                   {turn, Stamp(1'700'000'000'123'456'789), 0, 5'000'000'000, {}, {}},
                   {turn * turn, Stamp(3), 1, 42, {second}, {9}}};
  Matrix6d covariance = Twist(1, 2, 3, 4, 5, 6).asDiagonal();
  covariance(0, 4) = covariance(4, 0) = 0.5;
  map.edges = {{0, 1, turn, covariance, EdgeKind::kOdometry},
               {2, 1, turn.inverse(), 2 * covariance, EdgeKind::kLoop},
               {2, 0, Pose::Identity(), covariance / 4, EdgeKind::kRejectedLoop}};
  return map;
}

// What tests/io/camera.cairn holds. Neither may ever change.
NeuralMap camera_map() {
  NeuralMap map = version1_map();
  float weight = -8;
  const auto next = [&] { return weight += 1.0F / 64; };
  for (auto& row : map.colour_decoder.hidden) std::ranges::generate(row, next);
  for (auto& row : map.colour_decoder.output) std::ranges::generate(row, next);
  map.keyframes[0].colours = {{-128, 127, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, -16}, {1, 2, 3}};
  map.sparse = {
      "orb", false, {{{1.5, -2.25, 1000.125}, {1, 2, 3, ~0ULL}, 200, {2, 0}}, {{0, 0, 1}, {7}, 0, {1}}}};
  return map;
}

// The same for tests/io/semantic.cairn.
NeuralMap semantic_map() {
  NeuralMap map = camera_map();
  map.keyframes[0].classes = {{{40, 252}, -128, {127, -3, 5}}, {}};
  map.sparse.object_classes = {"cup", "tv"};
  map.keyframes[1].objects = {{1, 0.75, {0, 0.25, 0.5, 1}}, {0, 0.5, {}}};
  return map;
}

NeuralMap random_map(std::uint64_t seed, const std::vector<std::uint32_t>& point_counts) {
  Random random(seed);
  const auto pose = [&] { return exp_se3(Twist::NullaryExpr([&] { return 9.0 * random.normal(); })); };
  NeuralMap map;
  map.voxel_size = random.uniform(0.01F, 2);
  for (const std::uint32_t count : point_counts) {
    Keyframe keyframe{pose(), Stamp(random.bits()), count % 3, random.bits(), {}, {}};
    keyframe.place.assign(random.bits() % 3000, random.bits());
    while (keyframe.points.size() < count) {
      std::array<std::uint8_t, sizeof(PackedPoint)> bytes{};
      std::ranges::generate(bytes, [&] { return 1 + random.bits() % 255; });
      keyframe.points.push_back(std::bit_cast<PackedPoint>(bytes));
      if (count % 4 != 2)
        std::ranges::generate(keyframe.colours.emplace_back(), [&] { return random.bits(); });
    }
    const auto id = static_cast<KeyframeId>(map.keyframes.size());
    if (id > 0) map.edges.push_back({id - 1, id, pose(), Matrix6d::Identity() * random.uniform(1, 2)});
    map.keyframes.push_back(keyframe);
  }
  return map;
}

bool same(const NeuralMap& a, const NeuralMap& b) {
  const auto same_keyframe = [](const Keyframe& x, const Keyframe& y) {
    return x.world_from_sensor.matrix() == y.world_from_sensor.matrix() && x.stamp == y.stamp &&
           x.recording == y.recording && x.frame == y.frame && x.points == y.points && x.place == y.place &&
           x.colours == y.colours && x.classes == y.classes && x.objects == y.objects;
  };
  const auto same_edge = [](const PoseEdge& x, const PoseEdge& y) {
    return x.a == y.a && x.b == y.b && x.kind == y.kind && x.a_from_b.matrix() == y.a_from_b.matrix() &&
           x.covariance == y.covariance;
  };
  return a.voxel_size == b.voxel_size && bytes_of(a.decoder) == bytes_of(b.decoder) && a.sparse == b.sparse &&
         a.colour_decoder == b.colour_decoder &&
         std::ranges::equal(a.keyframes, b.keyframes, same_keyframe) &&
         std::ranges::equal(a.edges, b.edges, same_edge);
}

std::string map_refusal(const std::string& bytes) {
  return refusal([&] { parse_map(bytes, "site.cairn"); });
}

// A file with both checksums made right again, as a faulty or newer writer would leave it.
std::string resealed(std::string file) {
  for (const std::size_t at : {std::size_t{20}, file.size() - 4}) {
    const std::uint32_t sum = crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), at);
    file.replace(at, 4, bytes_of(sum));
  }
  return file;
}

using Sections = std::map<std::string, std::string>;

// The camera map, with its unpacked sections changed by `edit`.
std::string edited(const std::function<void(Sections&)>& edit) {
  const std::string file = serialize_map(camera_map());
  Sections sections;
  for (auto& [name, in] : open_container(
           file, "", {"field", "keyframes", "points", "edges", "places", "colours", "landmarks"})) {
    std::string& contents = sections[std::string(name)];
    contents.resize(in.remaining());
    in.bytes(contents.data(), contents.size());
  }
  edit(sections);
  ContainerWriter out(0);
  for (const auto& [name, contents] : sections) {
    out.begin_section(name);
    out.bytes(contents.data(), contents.size());
    out.end_section();
  }
  return std::move(out).finish();
}

template <typename Value>
std::string refusal_with(const std::string& section, std::size_t at, Value value) {
  return map_refusal(edited([&](Sections& all) { all[section].replace(at, sizeof value, bytes_of(value)); }));
}

TEST(MapFile, OpensTheKeptVersion1FileWhole) {
  EXPECT_TRUE(same(load_map(CAIRN_TEST_FOLDER "/version1.cairn"), version1_map()));
}

TEST(MapFile, OpensTheKeptCameraFileWhole) {
  EXPECT_TRUE(same(load_map(CAIRN_TEST_FOLDER "/camera.cairn"), camera_map()));
}

TEST(MapFile, OpensTheKeptSemanticFileWhole) {
  EXPECT_TRUE(same(load_map(CAIRN_TEST_FOLDER "/semantic.cairn"), semantic_map()));
}

TEST(MapFile, ALidarMapHasNoSectionThatTheFirstReleaseLacks) {
  EXPECT_NO_THROW(
      open_container(serialize_map(version1_map()), "", {"field", "keyframes", "points", "edges", "places"}));
}

TEST(MapFile, KeepsLandmarksWithoutNeuralPointsOrAVoxel) {
  NeuralMap map = version1_map();
  map.sparse = camera_map().sparse;
  map.voxel_size = 0;
  for (Keyframe& keyframe : map.keyframes) keyframe.points.clear();
  EXPECT_TRUE(same(parse_map(serialize_map(map), ""), map));
}

TEST(MapFile, RefusesImpossibleObjects) {
  NeuralMap map = semantic_map();
  for (const Detection& bad : {Detection{2, 0.5, {}}, {0, NAN, {}}, {0, 0.5, {0.5, 0, 0.25, 1}}}) {
    map.keyframes[1].objects[0] = bad;
    EXPECT_THAT(refusal([&] { serialize_map(map); }), HasSubstr("keyframe 1 has"));
  }
}

TEST(MapFile, KeepsAnEmptyMap) { EXPECT_TRUE(same(parse_map(serialize_map({}), ""), {})); }

TEST(MapFile, KeepsPointsAcrossBlocks) {
  for (const std::vector<std::uint32_t>& counts : {std::vector{65536U}, {65535U, 0U, 2U, 70000U}}) {
    const NeuralMap map = random_map(1, counts);
    EXPECT_TRUE(same(parse_map(serialize_map(map), ""), map));
  }
}

RC_GTEST_PROP(MapFile, RoundTripIsExactAndRepeatable,
              (std::uint64_t seed, const std::vector<std::uint8_t>& counts)) {
  const NeuralMap map = random_map(seed, {counts.begin(), counts.end()});
  const std::string bytes = serialize_map(map);
  const NeuralMap back = parse_map(bytes, "");
  RC_ASSERT(same(back, map));
  RC_ASSERT(serialize_map(back) == bytes);
}

TEST(MapFile, EveryCutIsRefusedAsOne) {
  const std::string file = serialize_map(version1_map());
  EXPECT_THAT(map_refusal(""), HasSubstr("empty"));
  EXPECT_THAT(map_refusal(file + '\0'), HasSubstr("too long"));
  for (std::size_t size = 1; size < file.size(); ++size)
    ASSERT_THAT(map_refusal(file.substr(0, size)), AllOf(StartsWith("site.cairn: "), HasSubstr("cut short")));
}

TEST(MapFile, EveryFlippedBitIsRefused) {
  const std::string file = serialize_map(version1_map());
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string flipped = file;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
    ASSERT_THAT(map_refusal(flipped),
                AllOf(StartsWith("site.cairn: "), HasSubstr(bit < 64 ? "not a Cairn map" : "checksum")));
  }
}

TEST(MapFile, WhatSlipsPastTheChecksumsIsRefusedOrValid) {
  const std::string file = serialize_map(camera_map());
  Random random(1);
  int refused = 0;
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string changed = file;
    changed[at] = static_cast<char>(random.bits());
    NeuralMap map;
    refused += refusal([&] { map = parse_map(resealed(changed), ""); }) == "accepted" ? 0 : 1;
    ASSERT_NO_THROW(serialize_map(map));
  }
  EXPECT_GT(refused, 100);
}

TEST(MapFile, WhatANewerReleaseWroteIsRefusedRatherThanReadInPart) {
  std::string newer = serialize_map(version1_map());
  newer[8] = 2;
  EXPECT_THAT(map_refusal(resealed(newer)), AllOf(HasSubstr("version 2"), HasSubstr("newer Cairn")));
  EXPECT_THAT(map_refusal(edited([](Sections& all) { all["sounds"] = "x"; })),
              AllOf(HasSubstr("'sounds'"), HasSubstr("newer Cairn")));
  EXPECT_THAT(refusal_with("field", 8, 64U), HasSubstr("64 units"));
}

TEST(MapFile, SectionsMustBePresentAndOfTheRightSize) {
  EXPECT_EQ(map_refusal(edited([](Sections&) {})), "accepted");
  for (const std::string name : {"field", "keyframes", "points", "edges", "places"}) {
    const auto named = HasSubstr("'" + name + "'");
    EXPECT_THAT(map_refusal(edited([&](Sections& all) { all.erase(name); })), named);
    EXPECT_THAT(map_refusal(edited([&](Sections& all) { all[name].pop_back(); })), named);
    EXPECT_THAT(map_refusal(edited([&](Sections& all) { all[name] += 'x'; })), named);
  }
}

TEST(MapFile, HugeCountsAreRefusedBeforeAllocating) {
  EXPECT_THAT(refusal_with("keyframes", 116, ~0U), HasSubstr("'points': damaged map: it is too short"));
  EXPECT_THAT(refusal_with("places", 0, ~0U), HasSubstr("'places': damaged map: it is too short"));
  std::string file = serialize_map(version1_map());
  EXPECT_THAT(map_refusal(resealed(file.replace(40, 8, bytes_of(kMostMapBytes + 1)))), HasSubstr("limit"));
}

TEST(MapFile, ImpossibleNumbersAreRefused) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(refusal_with("field", 0, 0.0F), HasSubstr("voxel size"));
  EXPECT_THAT(refusal_with("field", 0, static_cast<float>(kNan)), HasSubstr("voxel size"));
  EXPECT_THAT(refusal_with("field", 12, static_cast<float>(kNan)), HasSubstr("decoder"));
  EXPECT_THAT(refusal_with("keyframes", 0, 1.1), HasSubstr("keyframe 0 has an orientation"));
  EXPECT_THAT(refusal_with("keyframes", 0, -1.0), HasSubstr("keyframe 0 has an orientation"));
  EXPECT_THAT(refusal_with("keyframes", 120 + 24, kNan), HasSubstr("keyframe 1 has a position"));
  EXPECT_THAT(refusal_with("keyframes", 24, 1e9), HasSubstr("keyframe 0 has a position"));
  EXPECT_THAT(refusal_with("points", 6 * 3, std::array<char, 12>{}), HasSubstr("no orientation"));
  EXPECT_THAT(refusal_with("points", 18 * 3 + 2, '\0'), HasSubstr("keyframe 2 has a point with no surface"));
  EXPECT_THAT(refusal_with("edges", 4, 3U), HasSubstr("edge 0 has an end"));
  EXPECT_THAT(refusal_with("edges", 4, 0U), HasSubstr("both ends"));
  EXPECT_THAT(refusal_with("edges", 393 + 8, '\3'), HasSubstr("edge 1 has an unknown kind"));
  EXPECT_THAT(refusal_with("edges", 9, kNan), HasSubstr("edge 0 has an orientation"));
  for (const double variance : {0.0, -1.0, kNan})
    EXPECT_THAT(refusal_with("edges", 105, variance), HasSubstr("covariance"));
  EXPECT_THAT(refusal_with("edges", 113, 0.25), HasSubstr("covariance"));
}

TEST(MapFile, ImpossibleColoursAndLandmarksAreRefused) {
  for (const std::string name : {"colours", "landmarks"}) {
    EXPECT_THAT(map_refusal(edited([&](Sections& all) { all[name].pop_back(); })), HasSubstr(name));
    EXPECT_THAT(map_refusal(edited([&](Sections& all) { all[name] += 'x'; })), HasSubstr(name));
  }
  EXPECT_THAT(refusal_with("colours", 0, 8U), HasSubstr("colour decoder has 8 features"));
  EXPECT_THAT(refusal_with("colours", 8, NAN), HasSubstr("decoder has a weight"));
  EXPECT_THAT(refusal_with("colours", 8 + sizeof(ColourDecoder), '\2'), HasSubstr("flag"));
  EXPECT_THAT(refusal_with("landmarks", 0, 0U), HasSubstr("no kind of features"));
  EXPECT_THAT(refusal_with("landmarks", 4, '\n'), HasSubstr("not printable"));
  EXPECT_THAT(refusal_with("landmarks", 7, '\2'), HasSubstr("flag"));
  EXPECT_THAT(refusal_with("landmarks", 8, NAN), HasSubstr("landmark 0 has a position"));
  EXPECT_THAT(refusal_with("landmarks", 53, 0U), HasSubstr("no keyframe sees"));
  EXPECT_THAT(refusal_with("landmarks", 53, ~0U), HasSubstr("too short"));
  EXPECT_THAT(refusal_with("landmarks", 61, 3U), HasSubstr("does not exist"));

  NeuralMap map = camera_map();
  map.sparse.features.clear();
  EXPECT_THAT(refusal([&] { serialize_map(map); }), HasSubstr("no kind of features"));
  map.keyframes[0].colours.pop_back();
  EXPECT_THAT(refusal([&] { serialize_map(map); }), HasSubstr("only some of its points"));
}

TEST(MapFile, AMapThatWouldNotOpenIsNotWritten) {
  NeuralMap map = version1_map();
  map.edges[1].b = 7;
  EXPECT_THAT(refusal([&] { serialize_map(map); }), HasSubstr("cannot be saved: edge 1"));
}

using MapPath = FolderTest;

TEST_F(MapPath, AnotherKindOfFileIsRefusedByName) {
  EXPECT_THAT(refusal([&] { load_map(write("mesh.ply", "ply\nformat ascii 1.0\n")); }),
              HasSubstr("mesh.ply: not a Cairn map"));
  EXPECT_THAT(refusal([&] { load_map(folder() / "gone.cairn"); }), HasSubstr("gone.cairn: cannot read"));
}

}  // namespace
}  // namespace cairn
