#include "cairn/map/free_space.h"

#include <gtest/gtest.h>

#include "cairn/core/pose.h"

namespace cairn {
namespace {

using Eigen::Vector3f;

Vector3f direction(double azimuth_deg, double elevation_deg) {
  return (Eigen::AngleAxisd(azimuth_deg * kDegree, Eigen::Vector3d::UnitZ()) *
          Eigen::AngleAxisd(-elevation_deg * kDegree, Eigen::Vector3d::UnitY()) * Eigen::Vector3d::UnitX())
      .cast<float>();
}

// Rays to 20 degrees above and below the horizon, in a sphere of 30 m with the ground 2 m down, and a post 5
// m ahead. Nothing returns from between 80 and 100 degrees to the left.
Points yard_scan() {
  Points points;
  for (int column = 0; column < 1440; ++column) {
    if (std::abs(column - 360) < 40) continue;
    for (int beam = -20; beam <= 20; ++beam) {
      const Vector3f ray = direction(column / 4.0, beam);
      const float range = column < 2 ? 5 : 30;
      points.push_back(ray * (beam < 0 ? std::min(range, -2 / ray.z()) : range));
    }
  }
  return points;
}

TEST(FreeSpace, HoldsWhatRaysPassedThroughAllAround) {
  const FreeSpace space(yard_scan(), Eigen::Affine3f::Identity(), 0.5F);
  for (int azimuth = -180; azimuth <= 180; azimuth += 15) {
    EXPECT_EQ(space.contains(20 * direction(azimuth, 3)), azimuth != 0 && azimuth != 90) << azimuth;
    EXPECT_FALSE(space.contains(29.5F * direction(azimuth, 3))) << "within the margin";
    EXPECT_FALSE(space.contains(10 * direction(azimuth, 25))) << "above the beams";
  }
  EXPECT_TRUE(space.contains(3 * direction(0, 3)));
  EXPECT_FALSE(space.contains(Vector3f::UnitZ()));
  EXPECT_FALSE(space.contains(-Vector3f::UnitZ()));
}

TEST(FreeSpace, LeavesOutGrazedGroundAndTheEdgesOfObjects) {
  const FreeSpace space(yard_scan(), Eigen::Affine3f::Identity(), 0.1F);
  for (int metres = 1; metres < 30; ++metres)
    EXPECT_FALSE(space.contains(Vector3f(0, -metres, -2))) << metres;
  EXPECT_FALSE(space.contains(5 * direction(-0.5, 3)));
  EXPECT_TRUE(space.contains(5 * direction(-6, 3)));
}

TEST(FreeSpace, TakesQueriesInTheirOwnFrame) {
  const Eigen::Affine3f query_from_sensor =
      Eigen::Translation3f(100, 0, 0) * Eigen::AngleAxisf(2, Vector3f::UnitZ());
  const FreeSpace space(yard_scan(), query_from_sensor.inverse(), 0.5F);
  EXPECT_TRUE(space.contains(query_from_sensor * Vector3f(-10, 0, 0)));
  EXPECT_FALSE(space.contains(query_from_sensor * Vector3f(10, 0, 0)));
}

}  // namespace
}  // namespace cairn
