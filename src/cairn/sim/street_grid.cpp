#include "cairn/sim/street_grid.h"

#include <utility>

#include "cairn/core/pose.h"

namespace cairn::sim {
namespace {

enum class Use : std::uint8_t { kGround, kStreetX, kStreetY, kBlock, kTraffic, kRoute };

Random random_for(std::uint64_t seed, Use use, int i = 0, int j = 0) {
  const std::uint64_t place =
      std::uint64_t{static_cast<std::uint32_t>(i)} << 32U | static_cast<std::uint32_t>(j);
  return Random(Random(seed, static_cast<std::uint64_t>(use)).bits(), place);
}

}  // namespace

StreetGrid::StreetGrid(std::uint64_t seed, bool uniform) : seed_(seed), uniform_(uniform) {
  if (uniform) return;
  Random random = random_for(seed, Use::kGround);
  for (const auto& [wavelength, amplitude] :
       {std::pair{310.0, 1.0}, {170.0, 0.4}, {53.0, 0.08}, {19.0, 0.02}}) {
    const double direction = random.uniform(0, 360) * kDegree;
    waves_.push_back({360 * kDegree / wavelength * Eigen::Vector2d(std::cos(direction), std::sin(direction)),
                      random.uniform(0, 360) * kDegree, amplitude});
  }
}

Eigen::Vector2d StreetGrid::position(const Crossing& crossing) const {
  const float shift = uniform_ ? 0 : 6;
  return {kPitch * crossing.x() + random_for(seed_, Use::kStreetX, crossing.x()).uniform(-shift, shift),
          kPitch * crossing.y() + random_for(seed_, Use::kStreetY, crossing.y()).uniform(-shift, shift)};
}

double StreetGrid::height(const Eigen::Vector2d& place) const {
  double sum = 0;
  for (const Wave& wave : waves_) {
    sum += wave.amplitude * std::sin(wave.radians_per_metre.dot(place) + wave.phase);
  }
  return sum;
}

Crossing StreetGrid::block_near(const Eigen::Vector2d& place) {
  return (place / kPitch).array().floor().cast<int>();
}

Random StreetGrid::block_random(const Crossing& block) const {
  return uniform_ ? random_for(seed_, Use::kBlock) : random_for(seed_, Use::kBlock, block.x(), block.y());
}

Random StreetGrid::traffic_random(const Crossing& block) const {
  return random_for(seed_, Use::kTraffic, block.x(), block.y());
}

void StreetGrid::wander(std::vector<Crossing>& route, double length) const {
  Random random = random_for(seed_, Use::kRoute);
  const int northmost = route.back().y();
  double covered = lane(route).length();
  while (covered < length) {
    const Crossing from = route.back();
    const int blocks = 1 + static_cast<int>(random.bits() % 3);
    const bool came_east = route[route.size() - 2].y() == from.y();
    const bool north = random.uniform() < 0.5 && from.y() + blocks <= northmost;
    route.emplace_back(from + (came_east ? Crossing(0, north ? blocks : -blocks) : Crossing(blocks, 0)));
    constexpr double kMostCutByATurn = 10;
    covered += (position(route.back()) - position(from)).norm() - kMostCutByATurn;
  }
}

Path StreetGrid::lane(const std::vector<Crossing>& route) const {
  Polyline corners;
  for (const Crossing& crossing : route) corners.push_back(position(crossing));
  for (std::size_t i = 1; i < route.size(); ++i) {
    const Eigen::Vector2d ahead = (route[i] - route[i - 1]).cast<double>().normalized();
    const Eigen::Vector2d right(ahead.y(), -ahead.x());
    corners[i - 1] += kLane * right + (i == 1 ? 15 : 0) * ahead;
    corners[i] += kLane * right;
  }
  return {corners, 6.5};
}

}  // namespace cairn::sim
