#include <gmock/gmock.h>

#include "cairn/core/error.h"
#include "cairn/deepvo/agreement.h"
#include "cairn/deepvo/odometer.h"
#include "cairn/deepvo/scale_fit.h"
#include "cairn/nn/shipped.h"

namespace cairn {
namespace {

using Kind = Step::Kind;
using Verdict = Comparison::Verdict;

const Camera kKitti{1241, 376, {718, 718}, {607, 185}};

template <typename Shade>
GreyImage painted(const Camera& camera, const Shade& shade) {
  GreyImage image(camera.width, camera.height);
  for (int y = 0; y < camera.height; ++y) {
    for (int x = 0; x < camera.width; ++x) image.row(y)[x] = static_cast<std::uint8_t>(shade(x, y));
  }
  return image;
}

Pose ahead(double metres, double turn = 0) {
  return Pose(Eigen::Translation3d(0, 0, metres) * Eigen::AngleAxisd(turn, Eigen::Vector3d::UnitY()));
}

Comparison compared(const Pose& learned, const Pose& tracked) {
  return compare(std::vector(kComparedSteps, Step{Kind::kKnown, 0.1, learned, 0.02}),
                 std::vector(kComparedSteps, tracked), 1);
}

TEST(RoadView, PutsARayAtTheSamePixelWhateverTheCamera) {
  const Eigen::Vector2d ray(0.4, -0.1);
  for (const Camera& camera : {kKitti, Camera{320, 240, {240, 240}, {160, 120}},
                               Camera{800, 600, {500, 480}, {410, 280}, Lens::kFisheye, {0.05}}}) {
    const Eigen::Vector2d spot = camera.pixel(ray);
    const Image<float> view = RoadView(camera).resample(painted(camera, [&](int x, int y) {
      return 255 * std::exp(-(Eigen::Vector2d(x, y) - spot).squaredNorm() / 50);
    }));
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    double total = 0;
    for (int y = 0; y < view.height; ++y) {
      for (int x = 0; x < view.width; ++x) {
        sum += (view.row(y)[x] - view.pixels[0]) * Eigen::Vector3d(x, y, 1);
        total += view.row(y)[x];
      }
    }
    EXPECT_LT((sum.hnormalized() - Eigen::Vector2d(239.5, 27.5)).norm(), 0.1);
    EXPECT_NEAR(total, 0, 0.01);
  }
}

TEST(Odometer, SaysWhereItCannotRelateTwoFrames) {
  Odometer odometer(kKitti, shipped_model("deepvo"));
  const GreyImage columns = painted(kKitti, [](int x, int) { return x / 40 % 2 * 200; });
  const GreyImage rows = painted(kKitti, [](int, int y) { return y / 40 % 2 * 200; });
  const auto kind = [&](double seconds, const GreyImage& image) {
    Frame frame;
    frame.stamp = from_seconds(seconds);
    frame.grey = image;
    return odometer.add(frame).kind;
  };
  EXPECT_EQ(kind(0, columns), Kind::kBlind);
  EXPECT_EQ(kind(0.1, columns), Kind::kKnown);
  EXPECT_EQ(kind(0.2, rows), Kind::kCut);
  EXPECT_EQ(kind(0.3, GreyImage(kKitti.width, kKitti.height)), Kind::kBlind);
  EXPECT_EQ(kind(0.4, rows), Kind::kBlind);
  EXPECT_EQ(kind(0.5, rows), Kind::kKnown);
  EXPECT_EQ(kind(1.5, rows), Kind::kBlind);
  EXPECT_EQ(kind(1.6, rows), Kind::kKnown);
}

TEST(Odometer, RefusesAnotherNetwork) { EXPECT_THROW(Odometer(kKitti, shipped_model("gcn")), InputError); }

TEST(BlindSteps, GoFromOneSpeedToTheOtherOnlyAcrossAShortGap) {
  const auto filled = [](std::size_t count) {
    std::vector<Step> steps(count + 4, {.seconds = 0.1});
    steps[1] = {Kind::kKnown, 0.1, ahead(1)};
    steps[count + 2] = {Kind::kKnown, 0.1, ahead(2)};
    fill_blind_steps(steps);
    return steps;
  };
  const std::vector<Step> steps = filled(2);
  EXPECT_TRUE(steps[2].previous_from_current.isApprox(ahead(1.25)));
  EXPECT_TRUE(steps[3].previous_from_current.isApprox(ahead(1.75)));
  EXPECT_EQ(steps[2].kind, Kind::kKnown);
  EXPECT_EQ(steps.front().kind, Kind::kBlind);
  EXPECT_EQ(steps.back().kind, Kind::kBlind);
  EXPECT_EQ(filled(30)[2].kind, Kind::kBlind);
}

TEST(Agreement, NeedsTheSameTurnsAndDirectionAtACarsPace) {
  EXPECT_EQ(compared(ahead(1, 0.02), ahead(0.1, 0.021)).verdict, Verdict::kAgree);
  EXPECT_EQ(compared(ahead(1), ahead(0.1, 0.01)).verdict, Verdict::kDisagree);
  EXPECT_EQ(compared(ahead(1), Pose(Eigen::Translation3d(0.05, 0, 0.1))).verdict, Verdict::kDisagree);
  EXPECT_EQ(compared(ahead(1), ahead(0)).verdict, Verdict::kDisagree);
  EXPECT_EQ(compared(ahead(0.13), ahead(0.1)).verdict, Verdict::kUntrained);
  EXPECT_EQ(compared(ahead(2.5), ahead(0.1)).verdict, Verdict::kUntrained);
  EXPECT_EQ(compared(ahead(0.01), ahead(0)).verdict, Verdict::kStill);
}

TEST(Trust, IsEarnedByALongDriveAndGivenUpOnAWalk) {
  const auto after = [](int count, Verdict verdict, Trust trust = {}) {
    for (int i = 0; i < count; ++i) trust.add({verdict, 10, 1});
    return trust;
  };
  const Trust driven = after(12, Verdict::kAgree);
  EXPECT_TRUE(driven.earned());
  EXPECT_FALSE(after(2, Verdict::kAgree).earned());
  EXPECT_TRUE(after(100, Verdict::kStill, driven).earned());
  EXPECT_FALSE(after(8, Verdict::kDisagree, driven).earned());
  EXPECT_FALSE(after(3, Verdict::kDisagree).hopeless());
  EXPECT_TRUE(after(4, Verdict::kDisagree).hopeless());
  EXPECT_TRUE(after(50, Verdict::kUntrained).hopeless());
}

// A straight kilometre with a keyframe every 10 m. The functions take the share of it that lies behind.
std::vector<double> fitted(double (*scale)(double), double (*error)(double)) {
  std::vector<PoseEdge> edges;
  std::vector<Yardstick> yardsticks;
  for (KeyframeId id = 0; id < 100; ++id) {
    edges.push_back({id, id + 1, ahead(10 / scale(id / 100.0))});
    yardsticks.push_back({id, 10 * error(id / 100.0), 10 / scale(id / 100.0)});
  }
  return fit_scales(102, edges, yardsticks);
}

TEST(ScaleFit, DoesNotBendASoundMapByTheNetworksErrors) {
  const std::vector<double> scales = fitted(
      [](double) { return 20.0; }, [](double at) { return at == 0.5 ? 2 : 1 + 0.05 * std::sin(19 * at); });
  EXPECT_THAT(std::span(scales).first(101), testing::Each(testing::DoubleNear(20, 0.2)));
  EXPECT_EQ(scales.back(), 1);
}

TEST(ScaleFit, FollowsADriftThatTheyCannotExplain) {
  const std::vector<double> scales = fitted([](double at) { return 20 * std::pow(3, at); },
                                            [](double at) { return 1 + 0.08 * std::sin(90 * at); });
  EXPECT_NEAR(scales[20], 20 * std::pow(3, 0.2), 2.5);
  EXPECT_NEAR(scales[80], 20 * std::pow(3, 0.8), 5);
}

}  // namespace
}  // namespace cairn
