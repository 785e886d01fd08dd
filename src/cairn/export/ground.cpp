#include "cairn/export/ground.h"

#include <algorithm>
#include <deque>

namespace cairn {
namespace {

constexpr double kLevelCosine = 0.85;  // 32 degrees
constexpr double kLeastCover = 0.2;    // Of a cell, for a level to count.
constexpr double kLookAround = 8;      // Metres. A sensor that stands still never sees the ground beneath it.
constexpr double kWidestGap = 10;      // Metres.
constexpr double kUnseenSlope = 0.1;   // How fast the ground may change in a gap,
constexpr double kUnseenRise = 0.4;    // up to this many metres, which is lower than seats and bonnets.
constexpr std::size_t kPathSamples = 200;

}  // namespace

Ground::Ground(const Mesher& mesher, std::span<const Eigen::Vector3d> path, double cell_size)
    : cell_size_(cell_size) {
  mesher.run([&](const MeshPiece& piece) {
    for (const Triangle& t : piece.triangles) {
      const Eigen::Vector3d area = piece.area(t);
      if (area.z() > kLevelCosine * area.norm())
        add_level((piece.vertices[t[0]] + piece.vertices[t[1]] + piece.vertices[t[2]]) / 3, area.z());
    }
  });
  if (const std::optional<double> above_ground = sensor_height(path)) spread(path, *above_ground);
  levels_ = {};
}

std::optional<double> Ground::height_under(const Eigen::Vector3d& point) const {
  const auto found = heights_.find(cell_key(cell_under(point)));
  if (found == heights_.end()) return std::nullopt;
  return found->second;
}

Cell Ground::cell_under(const Eigen::Vector3d& point) const {
  return (Eigen::Array3d(point.x(), point.y(), 0) / cell_size_).floor().cast<int>();
}

std::span<const Ground::Level> Ground::levels_in(const Cell& cell) const {
  const auto found = levels_.find(cell_key(cell));
  if (found == levels_.end()) return {};
  return found->second;
}

void Ground::add_level(const Eigen::Vector3d& centre, double area) {
  std::vector<Level>& levels = levels_[cell_key(cell_under(centre))];
  for (Level& level : levels) {
    if (std::abs(level.height - centre.z()) > step()) continue;
    level.area += area;
    level.height += (centre.z() - level.height) * area / level.area;
    return;
  }
  levels.push_back({centre.z(), area});
}

// The median depth of the levels below the sensor, weighted toward the large and the near.
std::optional<double> Ground::sensor_height(std::span<const Eigen::Vector3d> path) const {
  const int reach = static_cast<int>(std::ceil(kLookAround / cell_size_));
  std::vector<std::pair<double, double>> depths;
  double total = 0;
  for (std::size_t i = 0; i < path.size(); i += 1 + path.size() / kPathSamples) {
    for (int x = -reach; x <= reach; ++x) {
      for (int y = -reach; y <= reach; ++y) {
        for (const Level& level : levels_in(cell_under(path[i]) + Cell(x, y, 0))) {
          if (level.height >= path[i].z()) continue;
          total += depths.emplace_back(path[i].z() - level.height, level.area / (1 + x * x + y * y)).second;
        }
      }
    }
  }
  std::ranges::sort(depths);
  double sum = 0;
  for (const auto& [depth, weight] : depths) {
    sum += weight;
    if (sum >= total / 2) return depth;
  }
  return std::nullopt;
}

std::optional<double> Ground::level_near(const Cell& cell, double height, double tolerance) const {
  std::optional<double> nearest;
  for (const Level& level : levels_in(cell)) {
    if (level.area < kLeastCover * cell_size_ * cell_size_ || std::abs(level.height - height) > tolerance)
      continue;
    tolerance = std::abs(level.height - height);
    nearest = level.height;
  }
  return nearest;
}

// A flood that takes all the ground it can reach before it guesses its way one cell further into a gap.
void Ground::spread(std::span<const Eigen::Vector3d> path, double above_ground) {
  struct Offer {
    Cell cell;
    double height;
  };
  std::vector<std::deque<Offer>> by_gap(static_cast<std::size_t>(kWidestGap / cell_size_) + 2);
  const auto offer = [&](const Cell& cell, double height, std::size_t gap) {
    if (heights_.contains(cell_key(cell))) return;
    const double unseen =
        std::min(step() + kUnseenSlope * cell_size_ * static_cast<double>(gap), kUnseenRise);
    if (const std::optional<double> level = level_near(cell, height, std::max(step(), unseen))) {
      by_gap[0].push_back({cell, *level});
    } else if (gap + 1 < by_gap.size()) {
      by_gap[gap + 1].push_back({cell, height});
    }
  };
  for (const Eigen::Vector3d& position : path) offer(cell_under(position), position.z() - above_ground, 0);

  for (std::size_t gap = 0; gap < by_gap.size();) {
    if (by_gap[gap].empty()) {
      ++gap;
      continue;
    }
    const Offer next = by_gap[gap].front();
    by_gap[gap].pop_front();
    if (!heights_.try_emplace(cell_key(next.cell), next.height).second) continue;
    for (const Cell& side : {Cell(1, 0, 0), Cell(-1, 0, 0), Cell(0, 1, 0), Cell(0, -1, 0)})
      offer(next.cell + side, next.height, gap);
    if (!by_gap[0].empty()) gap = 0;
  }
}

}  // namespace cairn
