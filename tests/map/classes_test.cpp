#include "cairn/map/classes.h"

#include <gtest/gtest.h>

#include <functional>

#include "cairn/core/random.h"
#include "cairn/map/class_field.h"
#include "cairn/map/local_map.h"
#include "cairn/map/merging.h"

namespace cairn {
namespace {

// A floor two metres under the sensor, in voxels of half a metre.
class Classes : public testing::Test {
 protected:
  using Painter = std::function<ClassId(const Eigen::Vector3f&)>;

  static ClassId halves(const Eigen::Vector3f& at) { return at.y() > 0.3F * at.x() + 0.1F ? 40 : 300; }

  Eigen::Vector3f on_floor(float reach) {
    const Eigen::Vector2f unit{random.uniform(), random.uniform()};
    return {reach * (2 * unit.x() - 1), reach * (2 * unit.y() - 1), -2};
  }

  void scan(const Painter& paint, const Pose& pose = Pose::Identity()) {
    Points points(4000);
    std::vector<ClassId> labels;
    for (Eigen::Vector3f& point : points) {
      point = on_floor(4);
      if (paint) labels.push_back(paint(point));
    }
    local.integrate(points, pose);
    local.label(points, labels, pose);
  }

  // Ends the pass, as a keyframe of a recording of its own.
  void store() {
    const auto id = static_cast<KeyframeId>(map.keyframes.size());
    if (id > 0) map.edges.push_back({id - 1, id});
    Keyframe& keyframe = map.keyframes.emplace_back();
    keyframe.recording = id;
    for (const AnchoredPoint& anchored : local.snapshot())
      keyframe.add(pack(anchored.point, map.voxel_size), anchored.classes);
    local = LocalMap(map.voxel_size, false);
  }

  double share_right(const Painter& truth) {
    const ClassField field(map);
    int right = 0;
    for (int i = 0; i < 4000; ++i) {
      const Eigen::Vector3f at = on_floor(3.5F);
      right += field.at(map.keyframes[0].world_from_sensor * at.cast<double>()) == truth(at) ? 1 : 0;
    }
    return right / 4000.0;
  }

  Random random{1};
  NeuralMap map{.voxel_size = 0.5F, .keyframes = {}, .edges = {}, .sparse = {}};
  LocalMap local{map.voxel_size, false};
};

TEST_F(Classes, BordersAreFinerThanAVoxelAndFollowTheirKeyframe) {
  scan(halves);
  store();
  map.keyframes[0].world_from_sensor =
      Eigen::Translation3d(4e6, 5e5, 9) * Eigen::AngleAxisd(2, Eigen::Vector3d(0.6, 0, 0.8));
  const double with_borders = share_right(halves);
  EXPECT_GT(with_borders, 0.99);
  for (ClassFeature& feature : map.keyframes[0].classes) feature.slope = {};
  EXPECT_GT(1 - share_right(halves), 2 * (1 - with_borders));
}

TEST_F(Classes, TheCommonestLabelOutvotesStraysAndUnlabelledPoints) {
  const Painter noisy = [&](const Eigen::Vector3f&) {
    const float draw = random.uniform();
    return static_cast<ClassId>(draw < 0.5F ? 0 : draw < 0.8F ? 7 : 100 * draw);
  };
  for (int i = 0; i < 3; ++i) scan(noisy);
  store();
  EXPECT_GT(share_right([](const Eigen::Vector3f&) { return 7; }), 0.995);
}

TEST_F(Classes, VotesStayWithTheirPointsWhenOthersLeaveAndTheFieldMoves) {
  const auto far = [](double x) { return Pose(Eigen::Translation3d(x, 0, 0)); };
  scan([](const Eigen::Vector3f&) { return 9; });
  scan(halves, far(1999.9));
  for (int i = 0; i < 2; ++i) scan({}, far(2000.1));
  store();
  EXPECT_GT(share_right(halves), 0.97);
}

TEST_F(Classes, NothingIsKnownWithoutLabelsOrAwayFromSurfaces) {
  scan({});
  store();
  EXPECT_FALSE(map.labelled());
  EXPECT_EQ(ClassField(map).at({0, 2, -2}), kNoClass);
  scan(halves);
  store();
  const ClassField field(map);
  EXPECT_EQ(field.at({0, 2, -2}), 40);
  EXPECT_EQ(field.at({0, 2, -1}), kNoClass);
  EXPECT_EQ(field.at({0, NAN, 1e300}), kNoClass);
}

TEST_F(Classes, MergingKeepsThemWhenThePassWithoutLabelsIsMoreStable) {
  scan(halves);
  store();
  for (int i = 0; i < 3; ++i) scan({});
  store();
  const NeuralMap unmerged = map;
  for (const bool all : {false, true}) {
    map = unmerged;
    all ? merge_all_passes(map) : merge_passes(map, {1}, {0});
    EXPECT_LT(map.keyframes[0].points.size(), unmerged.keyframes[0].points.size() / 2);
    for (const Keyframe& keyframe : map.keyframes) EXPECT_EQ(keyframe.classes.size(), keyframe.points.size());
    EXPECT_GT(share_right(halves), 0.96);
  }
}

}  // namespace
}  // namespace cairn
