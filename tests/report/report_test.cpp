#include "cairn/report/report.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cairn/io/file.h"
#include "cairn/report/map_sample.h"
#include "io/folder_fixture.h"
#include "report/example_run.h"

namespace cairn {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

constexpr float kVoxel = 0.25F;

// A level square of `side` x `side` points that faces the keyframe.
void add_level(Keyframe& keyframe, int side, float height) {
  NeuralPoint point;
  point.roughness = 0.01F;
  if (height > 0) point.orientation = Eigen::Quaternionf(0, 1, 0, 0);
  for (int y = -side / 2; y < side / 2; ++y) {
    for (int x = -side / 2; x < side / 2; ++x) {
      point.position = Eigen::Vector3i(x, y, 0).cast<float>() * kVoxel + height * Eigen::Vector3f::UnitZ();
      keyframe.points.push_back(pack(point, kVoxel));
    }
  }
}

// 10,000 points at each height, on two keyframes with a loop, and 100 on a third that no edge reaches.
NeuralMap level_map(std::initializer_list<float> heights) {
  NeuralMap map;
  map.voxel_size = kVoxel;
  map.keyframes.resize(3);
  map.keyframes[1].world_from_sensor = Eigen::Translation3d(4, 0, 0);
  for (const float height : heights) add_level(map.keyframes[0], 100, height);
  add_level(map.keyframes[2], 10, -1);
  map.edges = {{0, 1}, {.a = 1, .b = 0, .kind = EdgeKind::kLoop}};
  return map;
}

class Page : public FolderTest {
 protected:
  // What probe.js sees in headless Chromium, which is kept off the network.
  json look_at(const RunLog& log, const NeuralMap& map, std::string_view flags = "") {
    const auto page = write("report.html",
                            format_report(log, map) + "<script>" + read_file(CAIRN_PROBE_FILE) + "</script>");
    const std::string command = fmt::format(
        "cd '{}' && timeout 120 chromium --headless --no-sandbox --user-data-dir=profile --no-first-run "
        "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server "
        "--use-angle=swiftshader "
        "--enable-unsafe-swiftshader --enable-logging=stderr --window-size=1000,700 {} --dump-dom "
        "'file://{}' >dom 2>log",
        folder().string(), flags, page.string());
    const int status = std::system(command.c_str());
    const std::string dom = read_file(folder() / "dom");
    const std::string console = read_file(folder() / "log");
    const std::size_t start = dom.find("SEEN {");
    if (status != 0 || start == std::string::npos) throw std::runtime_error("Chromium failed:\n" + console);
    EXPECT_THAT(console, testing::Not(HasSubstr("Uncaught")));
    return json::parse(dom.substr(start + 5, dom.find('\n', start) - start - 5));
  }
};

TEST_F(Page, TellsTheRunAndDrawsMapPathsAndLoops) {
  json seen = look_at(example_run(), level_map({-1.5F, 2}));
  EXPECT_EQ(seen["verdict"], "3 frames lost, 10 frames not processed");
  EXPECT_EQ(seen["figures"], json({"37 / 50", "53.4 m", "2", "20,100", "0.5 s", "12.5 ms", "120 MB"}));
  EXPECT_EQ(seen["stages"][1], "track|0.40|10.0|");
  EXPECT_EQ(seen["loops"][2], "150|7 of the loaded map|proximity");
  EXPECT_EQ(seen["lost"], json({"Frames|Reason", "120–122|too few points", "160|no match"}));
  EXPECT_THAT(seen["degenerate"][1].get<std::string>(), StartsWith("140–142|nothing shows"));
  EXPECT_EQ(seen["series"], json({true, true, true}));
  EXPECT_EQ(seen["bands"], json({3 * 2, 3 * 1}));
  EXPECT_EQ(seen["readout"], "Frame 178 at 7.8 s · 90.0 % · 4.0 cm · 15.0 ms");
  EXPECT_THAT(seen["caption"].get<std::string>(),
              testing::AllOf(StartsWith("20,000 neural points"), HasSubstr("100 more")));

  EXPECT_EQ(seen["cut"], "0.5 m");
  EXPECT_EQ(seen["flipped"], false);
  EXPECT_GT(seen["drawn"]["map"], 20000);
  for (const char* line : {"path", "odometry", "loops"}) EXPECT_GT(seen["drawn"][line], 50) << line;
  EXPECT_EQ(seen["withoutPath"]["path"], 0);
  EXPECT_EQ(seen["cutAll"]["map"], 0);
}

TEST_F(Page, TurnsAnUpsideDownMapOverEvenIfNothingWasTracked) {
  RunLog log = example_run();
  for (FrameLog& frame : log.frames) frame.lost = "not in the map";
  json seen = look_at(log, level_map({1.5F}));
  EXPECT_EQ(seen["verdict"], "Nothing was tracked");
  EXPECT_EQ(seen["flipped"], true);
  EXPECT_EQ(seen["cut"], "off");
  EXPECT_GT(seen["drawn"]["map"], 20000);
  EXPECT_EQ(seen["drawn"]["path"], 0);
}

TEST_F(Page, ShowsTheBlurScoreAndRestoredFrames) {
  RunLog log = example_run();
  for (FrameLog& frame : log.frames) frame.blur = {.score = 30, .threshold = 20};
  log.frames.back().blur = {.score = 12, .threshold = 20, .smear = 9, .restored = true};
  log.restorations = {{178, GreyImage(32, 24), GreyImage(33, 24)}};
  json seen = look_at(log, level_map({-1.5F}));
  EXPECT_THAT(seen["readout"].get<std::string>(), HasSubstr("12.0 points · 9.0 px"));
  EXPECT_THAT(seen["blur"][0].get<std::string>(), HasSubstr("blurred: 1."));
  EXPECT_EQ(seen["pictures"], json({32, 33}));
}

TEST_F(Page, ShowsObjectsAndThePairedBoxesOfALoop) {
  RunLog log = example_run();
  log.objects = {{"cup", {1, 2, 0.5}, 7, 0.75}};
  log.object_matches = {
      {{178, 3, "objects"}, true, 0.875, {{"cup", {0, 0, 0.5, 1}, {0.5, 0, 0.75, 1}}}, GreyImage(32, 24)}};
  json seen = look_at(log, level_map({-1.5F}));
  EXPECT_EQ(seen["things"], json({"cup", "7", "0.75", "1.00, 2.00, 0.50"}));
  EXPECT_EQ(seen["matches"], json({"cup", "Loop at frame 178; dashed, frame 3. Similarity 0.88."}));
  EXPECT_EQ(seen["boxes"], json({80, 160}));
  EXPECT_GT(seen["drawn"]["objects"], 20);
}

TEST_F(Page, ShowsACameraMapInItsColours) {
  NeuralMap map = level_map({-1.5F});
  map.sparse.features = "orb";
  map.keyframes[0].colours.assign(10'000, {-128, 127, -128});
  json seen = look_at(example_run(), map);
  EXPECT_THAT(seen["caption"].get<std::string>(),
              StartsWith("10,000 neural points at 0.25 m, as the camera saw them."));
  EXPECT_EQ(seen["measures"][0], "Share of the expected landmarks found, %");
  EXPECT_EQ(seen["measures"][1], "Reprojection error (RMS), px");
  EXPECT_GT(seen["drawn"]["green"], 10000);
}

TEST_F(Page, ShowsTheLandmarksOfOneCameraWithoutMetres) {
  NeuralMap map;
  map.keyframes.resize(1);
  map.sparse = {"orb", false, {{{0, 0, 1e7}, {}, 0, {0}}}};
  for (int i = 0; i < 2000; ++i)
    map.sparse.landmarks.push_back({Eigen::Vector3i(i % 20, i / 20 % 10, i / 200).cast<float>(), {}, 0, {0}});
  json seen = look_at(example_run(), map);
  EXPECT_THAT(seen["caption"].get<std::string>(),
              testing::AllOf(StartsWith("2,000 of 2,001 landmarks"), HasSubstr("no unit")));
  EXPECT_EQ(seen["figures"][1], "Scale unknown");
  EXPECT_EQ(seen["figures"][3], "2,001");
  EXPECT_GT(seen["drawn"]["map"].get<int>() - seen["cutAll"]["map"].get<int>(), 3000);
}

TEST_F(Page, WithoutWebGlSaysSoAndShowsTheRest) {
  json seen = look_at(example_run(), level_map({-1.5F}), "--disable-3d-apis");
  EXPECT_THAT(seen["caption"].get<std::string>(), HasSubstr("needs WebGL"));
  EXPECT_EQ(seen["series"], json({true, true, true}));
  EXPECT_EQ(seen["notes"], json({"Found 200 scans."}));
}

TEST_F(Page, AnEmptyRunShowsItsTextAsText) {
  const std::string markup = "</script><!--<script><img src=x> \"'&amp;\\ {{points}}";
  RunLog log;
  log.input = markup;
  log.notes = {markup, "caf\xE9"};
  json seen = look_at(log, {});
  EXPECT_EQ(seen["input"], markup);
  EXPECT_EQ(seen["title"], "Cairn report: " + markup);
  EXPECT_EQ(seen["notes"], json({markup, "caf\uFFFD"}));
  EXPECT_EQ(seen["elements"], 5);
  EXPECT_EQ(seen["lost"], json({"None"}));
  EXPECT_EQ(seen["caption"], "There is no map or path to show.");
}

TEST(Report, ALongRunIsThinnedWithoutHidingItsWorstFrame) {
  RunLog log;
  log.frames.resize(200'000, example_run().frames[3]);
  log.frames[123'457].overlap = 0.125;
  log.frames[5].rms = INFINITY;
  NeuralMap map = level_map({});
  add_level(map.keyframes[1], 1000, -1);
  const std::string page = format_report(log, map);
  EXPECT_LT(page.size(), 10'000'000);

  const std::size_t start = page.find(R"({"summary")");
  const json run = json::parse(page.substr(start, page.find("</script>", start) - start));
  EXPECT_EQ(run["chart"]["steps"][123'457 / 200]["overlap"], 0.125);
  EXPECT_EQ(run["path"][0].size(), 10'001);
}

TEST(Report, CarriesTheLicenceOfThreeJs) {
  const std::string page = format_report({}, {});
  EXPECT_LT(page.find("three.js authors"), page.find("Permission is hereby granted"));
  EXPECT_NE(page.find("Permission is hereby granted"), std::string::npos);
}

TEST(MapSample, SetsATurningCameraThatLooksDownUpright) {
  NeuralMap map;
  map.sparse.features = "orb";
  const Pose level_from_first(Eigen::AngleAxisd(-120 * kDegree, Eigen::Vector3d::UnitX()));
  for (const double yaw : {0, 60, 120}) {
    map.keyframes.emplace_back().world_from_sensor =
        level_from_first.inverse() * Eigen::AngleAxisd(yaw * kDegree, Eigen::Vector3d::UnitZ()) *
        level_from_first;
  }
  const MapSample sample = sample_map(map, std::vector<KeyframeId>{0, 1, 2}, 100);
  EXPECT_LT((sample.turn - level_from_first.linear()).norm(), 0.05);
}

TEST(MapSample, SpreadsOverKeyframesAndKeepsPositionsFarFromTheOrigin) {
  NeuralMap map = level_map({-1.5F});
  map.keyframes[0].world_from_sensor = map.keyframes[1].world_from_sensor = Eigen::Translation3d(5e5, 0, 30);
  map.keyframes[2].world_from_sensor =
      Eigen::Translation3d(5e5, 2000, 0) * Eigen::AngleAxisd(90 * kDegree, Eigen::Vector3d::UnitX());
  const MapSample sample = sample_map(map, std::vector<KeyframeId>{0, 1, 2}, 101);
  ASSERT_EQ(sample.points.size(), 101);

  const auto expect_point = [&](const ShownPoint& point, const Eigen::Vector3d& position, double height,
                                const Eigen::Vector3d& normal) {
    const auto& [x, y, z] = point.position;
    EXPECT_LT((sample.centre + sample.step * Eigen::Vector3d(x, y, z) - position).norm(), 2 * sample.step);
    EXPECT_NEAR(point.height * kVoxel / ShownPoint::kHeightStepsPerVoxel, height, 0.01);
    EXPECT_LT((Eigen::Vector3d(point.normal[0], point.normal[1], point.normal[2]) / 127 - normal).norm(),
              0.02);
  };
  expect_point(sample.points.front(), {5e5 - 12.5, -12.5, 28.5}, -1.5, {0, 0, 1});
  expect_point(sample.points.back(), {5e5 - 1.25, 2001, -1.25}, -1.25, {0, -1, 0});
}

}  // namespace
}  // namespace cairn
