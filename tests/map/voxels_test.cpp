#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <numeric>
#include <set>

#include "cairn/map/thinning.h"
#include "map/random_points.h"

namespace cairn {
namespace {

using Eigen::Vector3f;
using Key = std::array<int, 3>;

// A power of two, so that multiplying by its reciprocal and dividing by it round alike.
constexpr float kSide = 0.5F;

Key key_of(const Vector3f& position) {
  const Cell cell = (position / kSide).array().floor().cast<int>();
  return {cell.x(), cell.y(), cell.z()};
}

int cells_apart(const Key& a, const Key& b) { return (Cell(a.data()) - Cell(b.data())).abs().maxCoeff(); }

RC_GTEST_PROP(VoxelIndex, AgreesWithAnOrderedMapThroughInsertsAndErases, (std::uint64_t seed)) {
  Random random(seed);
  const Vector3f centre = random_position(random, *rc::gen::element(0.0F, 100'000.0F));
  VoxelIndex index;
  std::map<Key, PointId> model;
  for (PointId id = 0; id < 300; ++id) {
    const Key key = key_of(centre + random_position(random, 3));
    if (const auto next = model.lower_bound(key); id % 3 == 2 && next != model.end()) {
      index.erase(Cell(next->first.data()));
      model.erase(next);
    } else {
      index.set(Cell(key.data()), model[key] = id);
    }

    const Key query = key_of(centre + random_position(random, 3));
    RC_ASSERT(index.find(Cell(query.data())) == (model.contains(query) ? model[query] : kNoPoint));
    const int reach = id % 5;
    std::multiset<PointId> expected;
    for (const auto& [other, other_id] : model) {
      if (cells_apart(other, query) <= reach) expected.insert(other_id);
    }
    std::multiset<PointId> found;
    index.for_each_near(Cell(query.data()), reach, [&](PointId near) { found.insert(near); });
    RC_ASSERT(found == expected);
  }
}

RC_GTEST_PROP(NeuralField, NeighboursAreTheNearestInReachAmongAdjacentVoxels, (std::uint64_t seed)) {
  Random random(seed);
  const NeuralField field = random_field(random, kSide, 1.5F, *rc::gen::inRange(0, 1500));
  for (int i = 0; i < 20; ++i) {
    const Vector3f query = random_position(random, 2);
    std::vector<float> expected;
    for (const NeuralPoint& point : field.points()) {
      const float distance = (point.position - query).norm();
      if (cells_apart(key_of(point.position), key_of(query)) <= 1 && distance < kReach * kSide)
        expected.push_back(distance);
    }
    std::ranges::sort(expected);
    const Neighbours found = field.neighbours(query);
    for (std::size_t k = 0; k < found.size(); ++k) {
      RC_ASSERT((found[k] != kNoPoint) == (k < expected.size()));
      if (found[k] != kNoPoint)
        RC_ASSERT(std::abs((field.point(found[k]).position - query).norm() - expected[k]) < 1e-5F);
    }
  }
}

RC_GTEST_PROP(NeuralField, NearestIsExactWithinAVoxelAndFindsSomethingWithinFour, (std::uint64_t seed)) {
  Random random(seed);
  const NeuralField field = random_field(random, kSide, 3, *rc::gen::inRange(1, 300));
  for (int i = 0; i < 20; ++i) {
    const Vector3f query = random_position(random, 5);
    const auto distance = [&](const NeuralPoint& point) { return (point.position - query).norm(); };
    const float least = distance(std::ranges::min(field.points(), {}, distance));
    const PointId found = field.nearest(query);
    if (least < 4 * kSide) RC_ASSERT(found != kNoPoint);
    if (least < kSide) RC_ASSERT(distance(field.point(found)) == least);
    if (least > 8 * std::sqrt(3.0F) * kSide) RC_ASSERT(found == kNoPoint);
  }
}

RC_GTEST_PROP(NeuralField, KeepsOnePointInEachVoxelThroughRemovals, (std::uint64_t seed)) {
  Random random(seed);
  NeuralField field = random_field(random, kSide, 1, 60);
  while (!field.points().empty()) {
    const auto id = static_cast<PointId>(random.bits() % field.points().size());
    const NeuralPoint point = field.point(id);
    RC_ASSERT(field.insert(point) == kNoPoint);
    field.remove(id);
    RC_ASSERT(field.point_in_voxel(point.position) == kNoPoint);
    for (PointId other = 0; other < std::ssize(field.points()); ++other)
      RC_ASSERT(field.point_in_voxel(field.point(other).position) == other);
  }
}

RC_GTEST_PROP(Thinning, KeepsThePointNearestEachCentreInOrderOfAppearance,
              (std::uint64_t seed, std::uint8_t count)) {
  Random random(seed);
  Points points(count);
  std::ranges::generate(points, [&] { return random_position(random, 0.9F); });
  const auto off_centre = [&](std::uint32_t i) {
    return (points[i].array() / kSide - Cell(key_of(points[i]).data()).cast<float>() - 0.5F).square().sum();
  };
  std::vector<std::uint32_t> expected;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto rival =
        std::ranges::find(expected, key_of(points[i]), [&](auto k) { return key_of(points[k]); });
    if (rival == expected.end()) {
      expected.push_back(i);
    } else if (off_centre(i) < off_centre(*rival)) {
      *rival = i;
    }
  }
  RC_ASSERT(thin(points, kSide) == expected);
}

TEST(Thinning, LimitingTakesPointsEvenlyWithTheirTimes) {
  Scan scan{7, Stamp(9), {}, std::vector<float>(10)};
  std::iota(scan.times.begin(), scan.times.end(), 0.0F);
  for (const float time : scan.times) scan.points.emplace_back(time, 0, 0);
  const Scan few = limited(scan, 4);
  EXPECT_EQ(few.times, (std::vector<float>{0, 2, 5, 7}));
  EXPECT_EQ(few.points[2], Vector3f(5, 0, 0));
  EXPECT_EQ(few.frame, 7);
  EXPECT_EQ(few.stamp, Stamp(9));
  EXPECT_EQ(limited(scan, 99).times, scan.times);
  EXPECT_TRUE(limited({}, 4).points.empty());
}

}  // namespace
}  // namespace cairn
