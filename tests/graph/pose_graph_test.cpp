#include "cairn/graph/pose_graph.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "cairn/core/random.h"

namespace cairn {
namespace {

constexpr KeyframeId kLap = 120;  // Keyframes 3 m apart, on a circle.
const Twist kOdometryNoise{0.02, 0.02, 0.02, 0.001, 0.001, 0.001};
const Twist kLoopNoise{0.04, 0.04, 0.04, 0.002, 0.002, 0.002};

Matrix6d variances(const Twist& deviation) { return deviation.cwiseAbs2().asDiagonal(); }

Pose true_pose(KeyframeId id) { return exp_se3(id * Twist{3, 0, 0, 0, 0, 360 * kDegree / kLap}); }

Pose measured(KeyframeId a, KeyframeId b, const Twist& deviation, Random random) {
  const Twist noise = deviation.unaryExpr([&](double size) { return size * random.normal(); });
  return true_pose(a).inverse() * true_pose(b) * exp_se3(noise);
}

PoseEdge loop_at(KeyframeId id, const Pose& error = Pose::Identity(), int seed = 0) {
  return {id - kLap, id, measured(id - kLap, id, kLoopNoise, Random(seed + 100, id)) * error,
          variances(kLoopNoise)};
}

void drive_to(PoseGraph& graph, KeyframeId last, int seed = 0) {
  if (graph.poses().empty()) graph.start_piece(Pose::Identity());
  for (KeyframeId id = graph.poses().size(); id <= last; ++id) {
    graph.extend(measured(id - 1, id, kOdometryNoise, Random(seed, id)), variances(kOdometryNoise));
  }
}

double ate(const PoseGraph& graph) {
  const auto count = static_cast<KeyframeId>(graph.poses().size());
  Eigen::Matrix3Xd estimate(3, count);
  Eigen::Matrix3Xd truth(3, count);
  for (KeyframeId id = 0; id < count; ++id) {
    estimate.col(id) = graph.poses()[id].translation();
    truth.col(id) = true_pose(id).translation();
  }
  const Pose alignment(Eigen::umeyama(estimate, truth, false));
  return std::sqrt((alignment * estimate - truth).squaredNorm() / count);
}

Pose shift(double x, double y) { return Pose(Eigen::Translation3d(x, y, 0)); }

TEST(PoseGraph, ALoopClosesTheGapAndLeavesTheOriginAlone) {
  PoseGraph graph;
  drive_to(graph, kLap);
  ASSERT_GT(graph.poses().back().translation().norm(), 0.4);
  ASSERT_TRUE(graph.add_loop(loop_at(kLap)));
  EXPECT_LT(graph.poses().back().translation().norm(), 0.15);
  EXPECT_TRUE(graph.poses().front().isApprox(Pose::Identity()));
}

TEST(PoseGraph, ExpectedDriftMatchesTheSpreadOfManyDrives) {
  double squared = 0;
  double expected = 0;
  for (int seed = 0; seed < 300; ++seed) {
    PoseGraph graph;
    drive_to(graph, 80, seed);
    const Expectation from_start = *graph.expectations(80, false)[0];
    squared += (from_start.other_from_this.translation() - true_pose(80).translation()).squaredNorm();
    expected += from_start.covariance.topLeftCorner<3, 3>().trace();
  }
  EXPECT_NEAR(squared / expected, 1, 0.2);
}

TEST(PoseGraph, RefusesALoopThatOdometryRulesOut) {
  PoseGraph graph;
  drive_to(graph, kLap);
  const Pose before = graph.poses().back();
  EXPECT_FALSE(graph.add_loop(loop_at(kLap, shift(40, 0))));
  EXPECT_EQ(graph.edges().size(), kLap);
  EXPECT_TRUE(graph.poses().back().isApprox(before));
}

TEST(PoseGraph, TakesBackAFalseLoopThatLaterOnesContradict) {
  PoseGraph graph;
  drive_to(graph, kLap);
  ASSERT_TRUE(graph.add_loop(loop_at(kLap, shift(2.5, 1))));
  const std::size_t false_loop = graph.edges().size() - 1;
  ASSERT_EQ(graph.edges()[false_loop].kind, EdgeKind::kLoop);
  for (KeyframeId id = kLap + 1; id <= kLap + 3; ++id) {
    drive_to(graph, id);
    ASSERT_TRUE(graph.add_loop(loop_at(id)));
  }
  graph.settle();
  EXPECT_EQ(graph.edges()[false_loop].kind, EdgeKind::kRejectedLoop);
  EXPECT_EQ(std::ranges::count(graph.edges(), EdgeKind::kLoop, &PoseEdge::kind), 3);
  EXPECT_LT(graph.poses()[kLap].translation().norm(), 0.2);
}

TEST(PoseGraph, OneWrongLoopInFiveRaisesTheErrorByUnderATenth) {
  const auto error_with = [](bool wrong, int seed) {
    PoseGraph graph;
    for (KeyframeId id = kLap; id < 2 * kLap; id += 2) {
      drive_to(graph, id, seed);
      Random random(seed + 200, id);
      const double size = std::exp2(random.uniform(-1, 4));  // From half a metre to 16.
      const double heading = random.uniform(0, 360) * kDegree;
      const Twist error{size * std::cos(heading),        size * std::sin(heading), 0, 0, 0,
                        size * random.normal() * kDegree};
      graph.add_loop(loop_at(id, wrong && id % 10 == 0 ? exp_se3(error) : Pose::Identity(), seed));
    }
    graph.settle();
    return ate(graph);
  };
  double clean = 0;
  double spoilt = 0;
  for (int seed = 1; seed <= 5; ++seed) {
    clean += error_with(false, seed);
    spoilt += error_with(true, seed);
  }
  std::printf("the error grows %.3f times\n", spoilt / clean);
  EXPECT_LT(spoilt, 1.1 * clean);
}

TEST(PoseGraph, ALoopBetweenPiecesMovesTheLaterOneWhole) {
  PoseGraph graph;
  drive_to(graph, 5);
  const Pose anchor = graph.poses()[2];
  const KeyframeId start = graph.start_piece(shift(500, 0));
  const KeyframeId end = graph.extend(shift(3, 0), variances(kOdometryNoise));
  EXPECT_FALSE(graph.expectations(end, true)[0]);
  ASSERT_TRUE(graph.add_loop({2, end, shift(0, 1), variances(kLoopNoise)}));
  EXPECT_TRUE(graph.poses()[2].isApprox(anchor));
  EXPECT_TRUE(graph.poses()[start].isApprox(anchor * shift(-3, 1)));
}

}  // namespace
}  // namespace cairn
