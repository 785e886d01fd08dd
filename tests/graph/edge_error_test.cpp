#include "cairn/graph/edge_error.h"

#include <gtest/gtest.h>

#include "cairn/core/random.h"

namespace cairn {
namespace {

TEST(EdgeError, SlopesMatchFiniteDifferencesWithAndWithoutAScale) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed, 0);
    const auto draw = [&](double /*zero*/) { return 0.6 * random.normal(); };
    const auto any_pose = [&] { return exp_se3(Twist::Zero().unaryExpr(draw)); };
    const Matrix6d root = Matrix6d::Zero().unaryExpr(draw);
    PoseEdge edge{0, 1, any_pose(), root * root.transpose() + Matrix6d::Identity()};
    edge.log_scale = 0.1;
    edge.scale_variance = seed % 2 == 0 ? 0 : 0.04;
    const GraphNode a{any_pose(), 0.3};
    const GraphNode b{any_pose(), -0.2};
    const EdgeError error(edge);
    const auto [by_a, by_b] = error.slopes(a, b);
    for (int i = 0; i < 7; ++i) {
      const GraphNode::Change step = 1e-6 * GraphNode::Change::Unit(i);
      EXPECT_LT(((error(a.changed(step), b) - error(a.changed(-step), b)) / 2e-6 - by_a.col(i)).norm(), 1e-6);
      EXPECT_LT(((error(a, b.changed(step)) - error(a, b.changed(-step))) / 2e-6 - by_b.col(i)).norm(), 1e-6);
    }
  }
}

}  // namespace
}  // namespace cairn
