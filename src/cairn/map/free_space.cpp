#include "cairn/map/free_space.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace cairn {
namespace {

// Near the horizon a cell is about 1.5 degrees wide and 0.75 high. Rows are fine because the ray below a
// place soon meets the ground, and with it ends what is known to be free.
constexpr int kColumns = 240;
constexpr int kRows = 152;
constexpr int kWidestGap = 6;  // Rows between beams: 4.5 degrees.

// Azimuth is measured along a diamond and elevation by its sine, which needs no trigonometry.
int direction_cell(const Eigen::Vector3f& p, float range) {
  const float along = p.x() / (std::abs(p.x()) + std::abs(p.y()) + 1e-9F);
  const float turn = 0.5F + std::copysign(0.25F - 0.25F * along, p.y());
  const int column = std::min(static_cast<int>(turn * kColumns), kColumns - 1);
  const int row = std::min(static_cast<int>((0.5F + 0.5F * p.z() / (range + 1e-9F)) * kRows), kRows - 1);
  return row * kColumns + column;
}

// Goes through the rows from `first`, and limits each cell to the range last met in its column, or to 0 if
// that is too many rows back.
void limit_by_next_return(const std::vector<float>& nearest, int first, int step,
                          std::vector<float>& limits) {
  std::array<float, kColumns> last{};
  std::array<int, kColumns> gap{};
  for (int row = first; row >= 0 && row < kRows; row += step) {
    for (int column = 0; column < kColumns; ++column) {
      const float range = nearest[row * kColumns + column];
      float& limit = limits[row * kColumns + column];
      limit = std::min(limit, gap[column] < kWidestGap ? last[column] : 0);
      last[column] = range > 0 ? range : last[column];
      gap[column] = range > 0 ? 0 : gap[column] + 1;
    }
  }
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
  std::vector<float> between = nearest;
  for (float& range : between) range = range == 0 ? std::numeric_limits<float>::max() : range;
  limit_by_next_return(nearest, 0, 1, between);
  limit_by_next_return(nearest, kRows - 1, -1, between);
  for (int start = 0; start < kRows * kColumns; start += kColumns) {
    const float* row = &between[start];
    for (int column = 0; column < kColumns; ++column) {
      const float left = row[column == 0 ? kColumns - 1 : column - 1];
      const float right = row[column == kColumns - 1 ? 0 : column + 1];
      depth_[start + column] = 0.97F * std::min({left, row[column], right}) - margin;
    }
  }
}

bool FreeSpace::contains(const Eigen::Vector3f& query) const {
  const Eigen::Vector3f point = sensor_from_query_ * query;
  const float range = point.norm();
  return range < depth_[direction_cell(point, range)];
}

}  // namespace cairn
