#include <gtest/gtest.h>

#include <functional>

#include "cairn/core/median.h"
#include "cairn/sim/camera_simulation.h"
#include "cairn/vision/ranging.h"

namespace cairn {
namespace {

Pyramid paint(const std::function<double(double, double)>& brightness) {
  GreyImage image(96, 96);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x)
      image.row(y)[x] = static_cast<std::uint8_t>(std::lround(brightness(x - 48, y - 48)));
  }
  return make_pyramid(std::move(image));
}

double blobs(double x, double y) {
  return 120 + 50 * std::sin(0.5 * x + 0.2 * y) + 40 * std::cos(0.45 * y - 0.15 * x);
}

const Eigen::Vector2f kMiddle(48, 48);

TEST(Patch, IsFoundToAFractionOfAPixelUnderOtherLightAndAWarp) {
  const Patch patch(paint(blobs), 0, kMiddle);
  const Eigen::Vector2f shift(1.3F, -0.8F);
  const Eigen::Matrix2f warp = 1.2F * Eigen::Rotation2Df(0.4F).matrix();
  const Pyramid moved = paint([&](double x, double y) {
    const Eigen::Vector2f before = warp.inverse() * (Eigen::Vector2d(x, y).cast<float>() - shift);
    return 30 + 0.6 * blobs(before.x(), before.y());
  });
  const std::optional<Alignment> found = patch.align(moved, kMiddle, warp);
  ASSERT_TRUE(found);
  EXPECT_LT((found->pixel - kMiddle - shift).norm(), 0.05);
}

TEST(Patch, IsUncertainAlongAnEdge) {
  const Pyramid edge = paint([](double x, double) { return 120 + 15 * std::tanh(x / 2); });
  const std::optional<Alignment> found =
      Patch(edge, 0, kMiddle).align(edge, kMiddle, Eigen::Matrix2f::Identity());
  ASSERT_TRUE(found);
  EXPECT_GT(found->covariance(1, 1), 20 * found->covariance(0, 0));
}

TEST(Patch, IsNotFoundInAnotherPatternOrOutsideTheImage) {
  const Patch patch(paint(blobs), 0, kMiddle);
  const Pyramid other =
      paint([](double x, double y) { return 120 + 60 * std::sin(1.3 * x) * std::sin(1.1 * y); });
  EXPECT_FALSE(patch.align(other, kMiddle, Eigen::Matrix2f::Identity()));
  EXPECT_FALSE(patch.align(paint(blobs), {94, 48}, Eigen::Matrix2f::Identity()));
}

TEST(Ranging, DisparityAndDepthImagesAgree) {
  sim::CameraScenario scenario = sim::short_loop(CameraMode::kStereo);
  scenario.depth_noise_m = 0;
  scenario.max_depth_m = 100;
  const sim::CameraSimulation stereo(scenario);
  scenario.mode = CameraMode::kRgbd;
  const sim::CameraSimulation rgbd(scenario);
  const std::unique_ptr<Extractor> orb = make_extractor("orb");
  const View pair(stereo.frame(5), stereo.rig(), *orb);
  const View ranged(rgbd.frame(5), rgbd.rig(), *orb);

  std::vector<double> errors;  // Pixels of disparity.
  for (Measurement by_pair : pair.measurements) {
    Measurement by_depth = by_pair;
    add_range(pair, Twist::Zero(), 0, std::nullopt, by_pair);
    add_range(ranged, Twist::Zero(), 0, std::nullopt, by_depth);
    if (by_pair.depth_weight > 0 && by_depth.depth_weight > 0)
      errors.push_back(std::abs(by_pair.inverse_depth - by_depth.inverse_depth) * scenario.baseline_m *
                       scenario.camera.focal.x());
  }
  ASSERT_GT(errors.size(), 100);
  EXPECT_LT(median(errors), 0.15);
  EXPECT_LT(std::ranges::count_if(errors, [](double error) { return error > 2; }), errors.size() / 20);
}

TEST(Ranging, DepthWeighsMoreOnlyUnderHeavyBlur) {
  const sim::CameraSimulation simulation(sim::short_loop(CameraMode::kRgbd));
  const View view(simulation.frame(5), simulation.rig(), *make_extractor("orb"));
  const auto weight_under = [&](double pixels, double shutter = 0.2) {
    Measurement middle;
    add_range(view, Twist::Unit(4) * pixels / view.rig.camera.focal.x() / shutter, shutter, std::nullopt,
              middle);
    return middle.depth_weight;
  };
  ASSERT_GT(weight_under(0), 0);
  EXPECT_EQ(weight_under(10), weight_under(0));
  EXPECT_GT(weight_under(30), 1.5 * weight_under(0));
  EXPECT_EQ(weight_under(60, 0.03), weight_under(0));  // The depth image is as blurred.
}

}  // namespace
}  // namespace cairn
