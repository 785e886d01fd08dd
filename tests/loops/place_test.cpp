#include "cairn/loops/place.h"

#include <gtest/gtest.h>

#include "cairn/map/local_map.h"
#include "cairn/map/thinning.h"
#include "light_scenario.h"

namespace cairn {
namespace {

class Place : public testing::Test {
 protected:
  // The view from one scan at `keyframe_from_sensor`, relative to where a town's drive is after five seconds.
  static PlaceView view(const Pose& keyframe_from_sensor, double field_of_view = 360,
                        std::uint64_t seed = 1) {
    sim::Scenario scenario = light_scenario("town", 100, seed);
    scenario.moving_objects = false;
    sim::World world = sim::make_world(scenario);
    const Pose pose = world.sensor.world_from_body(5) * keyframe_from_sensor;
    world.sensor = {[pose](double /*seconds*/) { return Pose(pose); }, 1};
    Points points = thinned(sim::Simulation(std::move(world), scenario).scan(0), 0.25).points;
    std::erase_if(points, [&](const Eigen::Vector3f& p) {
      return std::abs(std::atan2(p.y(), p.x())) > field_of_view / 2 * kDegree;
    });
    LocalMap map(0.5, true);
    map.integrate(points, Pose::Identity());
    return {map.field(), Pose::Identity()};
  }

  void expect_recognised(const Pose& keyframe_from_sensor, double field_of_view = 360) const {
    const PlaceQuery query(view(keyframe_from_sensor, field_of_view));
    const PlaceMatch match = query.match(place_);
    EXPECT_TRUE(within(match.keyframe_from_sensor, keyframe_from_sensor, 3.1, 7 * kDegree))
        << match.keyframe_from_sensor.matrix();
    EXPECT_GT(match.similarity, query.match(view(Pose::Identity(), 360, 7).describe()).similarity);
  }

  const std::vector<std::uint8_t> place_ = view(Pose::Identity()).describe();
};

TEST_F(Place, IsRecognisedReversedAndFromAnotherLane) {
  expect_recognised(sim::upright({0, 4}, 0, 170 * kDegree));
}

TEST_F(Place, IsRecognisedThroughANarrowFieldOfView) {
  expect_recognised(sim::upright({0, 0}, 0, 60 * kDegree), 70);
}

TEST_F(Place, IsRecognisedByATiltedSensor) {
  expect_recognised(sim::upright({0, 0}, 0, -100 * kDegree) *
                    Eigen::AngleAxisd(15 * kDegree, Eigen::Vector3d::UnitY()));
}

TEST_F(Place, ADescriptorOfAnotherSizeMatchesNothing) {
  EXPECT_EQ(PlaceQuery(view(Pose::Identity())).match(std::span(place_).first(100)).similarity, 0);
}

}  // namespace
}  // namespace cairn
