#include "cairn/sim/path.h"

#include "cairn/core/pose.h"

namespace cairn::sim {
namespace {

/// Points at equal distances, close to `step`, from one end of `line` to the other.
Spline<Eigen::Vector2d> resampled(const Polyline& line, double step) {
  std::vector<double> distances{0};
  for (std::size_t i = 1; i < line.size(); ++i) {
    distances.push_back(distances.back() + (line[i] - line[i - 1]).norm());
  }
  const int steps = static_cast<int>(std::ceil(distances.back() / step));
  Spline<Eigen::Vector2d> even{{line.front()}, distances.back() / steps};
  std::size_t end = 1;
  for (int i = 1; i < steps; ++i) {
    const double distance = i * even.step;
    while (distances[end] < distance) ++end;
    const double back = (distances[end] - distance) / (distances[end] - distances[end - 1]);
    even.samples.emplace_back(line[end] + back * (line[end - 1] - line[end]));
  }
  even.samples.push_back(line.back());
  return even;
}

}  // namespace

Path::Path(const Polyline& corners, double rounding) {
  // Each pass adds a variance of half a squared step, so together they blur by `rounding`.
  constexpr int kStepsPerRounding = 6;
  constexpr int kPasses = 2 * kStepsPerRounding * kStepsPerRounding;
  const double step = rounding / kStepsPerRounding;
  Polyline line = resampled(corners, step).samples;
  Polyline blurred = line;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (std::size_t i = 1; i + 1 < line.size(); ++i) {
      blurred[i] = (line[i - 1] + 2 * line[i] + line[i + 1]) / 4;
    }
    line.swap(blurred);
  }
  curve_ = resampled(line, step);
}

Path Path::around(const Eigen::AlignedBox2d& box, double inset, double rounding) {
  const Eigen::Vector2d low = box.min().array() + inset;
  const Eigen::Vector2d high = box.max().array() - inset;
  const Eigen::Vector2d start(box.center().x(), low.y());
  return {{start, low, {low.x(), high.y()}, high, {high.x(), low.y()}, start}, rounding};
}

double Path::heading(double distance) const {
  const Eigen::Vector2d ahead = curve_(distance + curve_.step) - curve_(distance - curve_.step);
  return std::atan2(ahead.y(), ahead.x());
}

double Path::curvature(double distance) const {
  const double turn = heading(distance + curve_.step / 2) - heading(distance - curve_.step / 2);
  return std::remainder(turn, 360 * kDegree) / curve_.step;
}

bool Path::touches(const Eigen::AlignedBox2d& box, double margin) const {
  return std::ranges::any_of(curve_.samples, [&](const Eigen::Vector2d& point) {
    return box.squaredExteriorDistance(point) < margin * margin;
  });
}

}  // namespace cairn::sim
