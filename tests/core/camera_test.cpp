#include "cairn/core/camera.h"

#include <gtest/gtest.h>

#include <opencv2/calib3d.hpp>
#include <vector>

namespace cairn {
namespace {

std::vector<Camera> lenses() {
  return {
      {640, 480, {520, 515}, {319, 255}},
      {640, 480, {520, 515}, {319, 255}, Lens::kRadialTangential, {0.26, -0.95, -0.005, 0.003, 1.16}},
      {752, 480, {458, 457}, {367, 248}, Lens::kRadialTangential, {-0.28, 0.074, 2e-4, 2e-5}},
      {1280,
       720,
       {600, 601},
       {640, 365},
       Lens::kRadialTangential,
       {0.5, -2.6, 6e-4, -3e-4, 1.5, 0.38, -2.4, 1.43}},
      {512, 512, {280, 281}, {255, 257}, Lens::kFisheye, {0.02, -0.01, 0.004, -0.001}},
  };
}

std::vector<Eigen::Vector2d> grid_of_rays() {
  std::vector<Eigen::Vector2d> rays;
  for (int y = -4; y <= 4; ++y) {
    for (int x = -4; x <= 4; ++x) rays.emplace_back(0.15 * x, 0.11 * y);
  }
  return rays;
}

TEST(CameraModel, ProjectsAsOpenCvDoes) {
  for (const Camera& camera : lenses()) {
    std::vector<cv::Point3d> points;
    for (const Eigen::Vector2d& ray : grid_of_rays()) points.emplace_back(ray.x(), ray.y(), 1);
    const cv::Matx33d k(camera.focal.x(), 0, camera.centre.x(), 0, camera.focal.y(), camera.centre.y(), 0, 0,
                        1);
    std::vector<double> distortion(camera.distortion.begin(), camera.distortion.end());
    std::vector<cv::Point2d> pixels;
    if (camera.lens == Lens::kFisheye) {
      distortion.resize(4);
      cv::fisheye::projectPoints(points, pixels, cv::Vec3d(), cv::Vec3d(), k, distortion);
    } else {
      cv::projectPoints(points, cv::Vec3d(), cv::Vec3d(), k, distortion, pixels);
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Eigen::Vector2d pixel = camera.pixel({points[i].x, points[i].y});
      EXPECT_LT((pixel - Eigen::Vector2d(pixels[i].x, pixels[i].y)).norm(), 1e-9);
    }
  }
}

TEST(CameraModel, EveryPixelHasARayThatLeadsBackToIt) {
  for (const Camera& camera : lenses()) {
    for (int y = 0; y <= camera.height; y += 16) {
      for (int x = 0; x <= camera.width; x += 16) {
        const Eigen::Vector2d pixel(x, y);
        ASSERT_LT((camera.pixel(camera.ray(pixel)) - pixel).norm(), 1e-6)
            << camera.width << ": " << x << " " << y;
      }
    }
  }
}

TEST(CameraModel, TheDerivativeMatchesANumericOne) {
  for (const Camera& camera : lenses()) {
    for (const Eigen::Vector2d& ray : grid_of_rays()) {
      for (int axis = 0; axis < 2; ++axis) {
        const Eigen::Vector2d step = 1e-6 * Eigen::Vector2d::Unit(axis);
        const Eigen::Vector2d numeric = (camera.pixel(ray + step) - camera.pixel(ray - step)) / 2e-6;
        EXPECT_LT((camera.pixels_per_ray(ray).col(axis) - numeric).norm(), 1e-4);
      }
    }
  }
}

TEST(CameraModel, FindsTheRayOnTheNearSideOfAFold) {
  // This lens folds at 1.21, and bends a ray of 1.1 to beyond that.
  const Camera camera{640, 480, {200, 200}, {320, 240}, Lens::kRadialTangential, {0.5, -0.3}};
  EXPECT_NEAR(camera.ray(camera.pixel({1.1, 0})).x(), 1.1, 1e-6);
}

TEST(CameraModel, APixelThatNoRayReachesHasNone) {
  const Camera barrel{640, 480, {200, 200}, {320, 240}, Lens::kRadialTangential, {-0.3}};
  for (int x = 470; x < 1200; x += 10) EXPECT_FALSE(barrel.ray({x, 240}).allFinite()) << x;
  const Camera fisheye{512, 512, {190, 190}, {256, 256}, Lens::kFisheye};
  EXPECT_TRUE(fisheye.ray({256 + 190 * 1.39, 256}).allFinite());
  EXPECT_FALSE(fisheye.ray({256 + 190 * 1.41, 256}).allFinite());
}

}  // namespace
}  // namespace cairn
