#include "cairn/eval/evaluate.h"

#include <gmock/gmock.h>

#include <cmath>

#include "refusal.h"

namespace cairn {
namespace {

using testing::HasSubstr;
using namespace std::chrono_literals;

// Poses 0.1 s apart, each one `step` on from the last.
Trajectory drive(int count, const Twist& step) {
  Trajectory poses;
  for (int i = 0; i < count; ++i) poses.push_back({i * 100ms, exp_se3(step * i)});
  return poses;
}

Trajectory straight(int count, double step = 1) { return drive(count, Twist(step, 0, 0, 0, 0, 0)); }

TEST(Evaluate, AnotherWorldFrameIsNoErrorEvenAtUtmSize) {
  const Trajectory estimate = drive(300, Twist(1, 0, 0.1, 0, 0, 0.02));
  Trajectory truth = estimate;
  const Pose utm_from_start = exp_se3(Twist(458074, 5429380, 162, 0.1, 0.2, 1));
  for (StampedPose& pose : truth) pose.world_from_sensor = utm_from_start * pose.world_from_sensor;
  const Evaluation result = evaluate(estimate, truth, false);
  EXPECT_EQ(result.pairs, 300);
  EXPECT_LT(result.ate_rmse_m, 1e-8);
  EXPECT_LT(result.rpe_rmse_m, 1e-8);
  EXPECT_LT(result.drift.value_or(Drift{1, 1}).percent, 1e-8);
}

TEST(Evaluate, AScaleErrorCountsUnlessItIsFitted) {
  const Evaluation rigid = evaluate(straight(151, 1.02), straight(151), false);
  EXPECT_EQ(rigid.scale, 1);
  EXPECT_NEAR(rigid.path_m, 150, 1e-9);
  EXPECT_NEAR(rigid.ate_rmse_m, 0.02 * std::sqrt((151 * 151 - 1) / 12.0), 1e-9);
  EXPECT_NEAR(rigid.rpe_rmse_m, 0.02, 1e-9);
  // A segment ends at the first pose beyond 100 m, which is 101 m on.
  EXPECT_NEAR(rigid.drift.value_or(Drift{}).percent, 2.02, 1e-9);

  const Evaluation fitted = evaluate(straight(151, 1.02), straight(151), true);
  EXPECT_NEAR(fitted.scale, 1 / 1.02, 1e-9);
  EXPECT_LT(fitted.ate_rmse_m + fitted.rpe_rmse_m, 1e-9);
}

TEST(Evaluate, RotationErrorsAreInDegrees) {
  const Evaluation result = evaluate(drive(151, Twist(1, 0, 0, 0.01 * kDegree, 0, 0)), straight(151), false);
  EXPECT_NEAR(result.rpe_rmse_deg, 0.01, 1e-9);
  EXPECT_NEAR(result.drift.value_or(Drift{}).deg_per_100m, 1.01, 1e-9);
}

TEST(Evaluate, AShortPathHasNoDrift) { EXPECT_FALSE(evaluate(straight(99), straight(99), false).drift); }

TEST(Evaluate, PosesPairWithTheNearestWithinTenMilliseconds) {
  const Trajectory dense = straight(20);
  Trajectory sparse = {dense[9], dense[2], dense[5], dense[7]};
  sparse[0].stamp += 10ms;
  sparse[1].stamp -= 10ms;
  sparse[2].stamp += 11ms;
  for (const Evaluation& result : {evaluate(sparse, dense, false), evaluate(dense, sparse, false)}) {
    EXPECT_EQ(result.pairs, 3);
    EXPECT_NEAR(result.path_m, 7, 1e-9);
    EXPECT_LT(result.ate_rmse_m, 1e-9);
  }
}

TEST(Evaluate, RefusesWhatCannotBeCompared) {
  Trajectory later = straight(5);
  for (StampedPose& pose : later) pose.stamp += 60s;
  EXPECT_THAT(refusal([&] { evaluate(later, straight(5), false); }),
              HasSubstr("estimate covers 60.000 to 60.400 s, the truth 0.000 to 0.400 s"));
  EXPECT_EQ(evaluate(later, straight(5), false, Pairing::kByOrder).pairs, 5);
  EXPECT_THAT(refusal([&] { evaluate(later, straight(6), false, Pairing::kByOrder); }),
              HasSubstr("5 poses and the truth 6"));
  EXPECT_THAT(refusal([&] { evaluate({}, later, false); }), HasSubstr("covers nothing"));
  EXPECT_THAT(refusal([&] { evaluate(straight(5, 0), straight(5), true); }), HasSubstr("never moves"));
}

}  // namespace
}  // namespace cairn
