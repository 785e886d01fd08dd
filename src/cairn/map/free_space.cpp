#include "cairn/map/free_space.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

// Cells of about 1.5 degrees near the horizon: each holds a beam of a 32-beam scanner.
constexpr int kColumns = 240;
constexpr int kRows = 76;

// Azimuth is measured along a diamond and elevation by its sine, which needs no trigonometry.
int direction_cell(const Eigen::Vector3f& p, float range) {
  const float along = p.x() / (std::abs(p.x()) + std::abs(p.y()) + 1e-9F);
  const float turn = 0.5F + std::copysign(0.25F - 0.25F * along, p.y());
  const int column = std::min(static_cast<int>(turn * kColumns), kColumns - 1);
  const int row = std::min(static_cast<int>((0.5F + 0.5F * p.z() / (range + 1e-9F)) * kRows), kRows - 1);
  return row * kColumns + column;
}

}  // namespace

FreeSpace::FreeSpace(const Points& points, const Eigen::Affine3f& sensor_from_query, float margin)
    : sensor_from_query_(sensor_from_query), depth_(std::size_t{kRows} * kColumns, 0) {
  std::vector<float> nearest(depth_.size(), 0);
  for (const Eigen::Vector3f& point : points) {
    const float range = point.norm();
    float& cell = nearest[direction_cell(point, range)];
    cell = cell == 0 ? range : std::min(cell, range);
  }
  for (int i = kColumns; i < (kRows - 1) * kColumns; ++i) {
    const int row_start = i - i % kColumns;
    const float left = nearest[row_start + (i + kColumns - 1) % kColumns];
    const float right = nearest[row_start + (i + 1) % kColumns];
    depth_[i] =
        0.97F * std::min({nearest[i], left, right, nearest[i - kColumns], nearest[i + kColumns]}) - margin;
  }
}

bool FreeSpace::contains(const Eigen::Vector3f& query) const {
  const Eigen::Vector3f point = sensor_from_query_ * query;
  const float range = point.norm();
  return range < depth_[direction_cell(point, range)];
}

}  // namespace cairn
