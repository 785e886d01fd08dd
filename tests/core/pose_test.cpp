#include "cairn/core/pose.h"

#include <gtest/gtest.h>

namespace cairn {
namespace {

TEST(Pose, LogUndoesExpAtEveryAngle) {
  for (const double scale : {0.0, 1e-9, 1e-4, 0.3, 2.0}) {
    const Twist twist{1.0, -2.0, 0.5, 0.3 * scale, -1.1 * scale, 0.8 * scale};
    EXPECT_LT((log_se3(exp_se3(twist)) - twist).norm(), 1e-7) << scale;
  }
}

TEST(Pose, SteadyTurnFollowsACircle) {
  const Pose half_turn = exp_se3(Twist{180 * kDegree, 0, 0, 0, 0, 180 * kDegree});
  EXPECT_LT((half_turn.translation() - Eigen::Vector3d(0, 2, 0)).norm(), 1e-12);
}

TEST(Pose, AdjointCarriesATwistBetweenFrames) {
  const Pose b_from_a = exp_se3(Twist{3, 1, -2, 0.4, 0.2, -0.9});
  const Twist twist{0.1, 0.2, 0.3, -0.2, 0.1, 0.05};
  EXPECT_TRUE(exp_se3(adjoint(b_from_a) * twist).isApprox(b_from_a * exp_se3(twist) * b_from_a.inverse()));
}

}  // namespace
}  // namespace cairn
