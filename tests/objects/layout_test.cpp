#include <gmock/gmock.h>

#include "cairn/core/random.h"
#include "cairn/objects/boxes.h"
#include "cairn/objects/layout_index.h"

namespace cairn {
namespace {

using Objects = std::vector<Detection>;

Detection object_at(std::uint16_t label, float x, float y, float side = 0.15F) {
  return {label, 0.8F, {x - side / 2, y - side / 2, x + side / 2, y + side / 2}};
}

Objects desk() {
  return {object_at(2, 0.7, 0.3, 0.3), object_at(1, 0.5, 0.7), object_at(1, 0.3, 0.4),
          object_at(0, 0.8, 0.75), object_at(3, 0.1, 0.8)};
}

Objects seen_after(const ViewShift& shift, Objects objects) {
  for (Detection& object : objects) object.box = intersection(shift(object.box), kWholeImage);
  std::erase_if(objects, [](const Detection& object) { return area(object.box) == 0; });
  return objects;
}

Objects random_objects(std::uint64_t seed) {
  Random random(seed);
  Objects objects;
  for (int i = 0; i < 6; ++i)
    objects.push_back(object_at(random.bits() % 8, random.uniform(0.2, 0.8), random.uniform(0.2, 0.8),
                                random.uniform(0.08, 0.3)));
  return objects;
}

bool any_keyframe(std::uint32_t /*keyframe*/) { return true; }

TEST(StrictRule, PairsBoxesInOrderAndNeedsEqualCounts) {
  Objects other = desk();
  std::ranges::reverse(other);
  EXPECT_FLOAT_EQ(strict_similarity(Layout(desk()), Layout(other)), 1);
  other[0].box.right -= 0.075F;
  EXPECT_NEAR(strict_similarity(Layout(desk()), Layout(other)), 4.5 / 5, 1e-5);
  other[0].label = 1;
  EXPECT_EQ(strict_similarity(Layout(desk()), Layout(other)), 0);
  other.erase(other.begin());
  EXPECT_EQ(strict_similarity(Layout(desk()), Layout(other)), 0);
}

TEST(LayoutMatch, ToleratesAMissedDetection) {
  Objects fewer = desk();
  fewer.pop_back();
  const LayoutMatch match = match_layouts(Layout(desk()), Layout(fewer));
  EXPECT_EQ(match.pairs.size(), 4);
  EXPECT_THAT(match.similarity, testing::AllOf(testing::Gt(0.9), testing::Lt(0.99)));
}

TEST(LayoutMatch, FindsTheShiftOfViewAndExcusesWhatLeftIt) {
  const Objects shifted = seen_after({1.15, -0.3, -0.1}, desk());
  ASSERT_EQ(shifted.size(), 4);
  const LayoutMatch match = match_layouts(Layout(desk()), Layout(shifted));
  EXPECT_GT(match.similarity, 0.95);
  EXPECT_NEAR(match.b_from_a.zoom, 1.15, 0.01);
  EXPECT_NEAR(match.b_from_a.x, -0.3, 0.01);
}

TEST(LayoutMatch, TheSameThingsElsewhereDoNotMatch) {
  Objects mirrored = desk();
  for (auto& [label, score, box] : mirrored) box = {1 - box.right, box.top, 1 - box.left, box.bottom};
  EXPECT_EQ(match_layouts(Layout(desk()), Layout(mirrored)).similarity, 0);
}

TEST(LayoutIndex, NeverMatchesTooFewObjectsOrThoseThatMove) {
  const std::vector<std::string> classes{"cup", "person", "car", "tv"};
  LayoutIndex index;
  index.add(Layout({}));
  index.add(still_layout(desk(), classes));
  EXPECT_TRUE(index.empty());
  EXPECT_THAT(index.query(Layout({}), any_keyframe), testing::IsEmpty());
  EXPECT_THAT(index.query(Layout(desk()), any_keyframe), testing::IsEmpty());
}

TEST(LayoutIndex, LooksUpEqualCounts) {
  LayoutIndex index;
  for (const Objects& objects : {desk(), random_objects(1), seen_after({1, 0.05, 0}, desk())})
    index.add(Layout(objects));
  EXPECT_THAT(index.with_same_counts(Layout(desk())), testing::ElementsAre(0, 2));
  EXPECT_THAT(index.with_same_counts(Layout(random_objects(2))), testing::IsEmpty());
}

TEST(LayoutIndex, FindsAShiftedViewWithAMissAmongThousands) {
  constexpr std::uint32_t kKeyframes = 20'000;
  LayoutIndex index;
  for (std::uint32_t i = 0; i < kKeyframes; ++i) index.add(Layout(random_objects(i)));
  for (std::uint32_t i = 0; i < kKeyframes; i += 199) {
    Objects objects = seen_after({1.05, 0.1, -0.08}, random_objects(i));
    objects.pop_back();
    const std::vector<LayoutCandidate> found = index.query(Layout(objects), any_keyframe);
    ASSERT_FALSE(found.empty()) << i;
    EXPECT_EQ(found[0].keyframe, i);
    for (const LayoutCandidate& other :
         index.query(Layout(objects), [&](std::uint32_t id) { return id != i; }))
      EXPECT_NE(other.keyframe, i);
  }
}

}  // namespace
}  // namespace cairn
