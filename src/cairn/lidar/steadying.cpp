#include "cairn/lidar/steadying.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr int kKnots = 64;         // Across the sweep.
constexpr double kMoment = 0.005;  // Seconds over which the velocity is taken.

}  // namespace

Steadying steady(PreparedScan& scan, const Trajectory& path) {
  const Stamp middle = scan.tracking.stamp;
  const Pose middle_from_last = pose_at(path, middle).inverse();
  const auto at = [&](double time) -> Pose {
    return middle_from_last * pose_at(path, middle + from_seconds(time));
  };
  const Eigen::Vector3d velocity = -at(-kMoment).translation() / kMoment;
  const auto off_line = [&](double time) -> Pose {
    return Eigen::Translation3d(-time * velocity) * at(time);
  };
  Steadying steadying{{}, off_line(to_seconds(path.front().stamp - middle)).translation()};
  const float half = scan.half_sweep;
  if (half == 0) return steadying;

  std::vector<Eigen::Matrix<float, 3, 4>> knots;
  for (int i = 0; i <= kKnots; ++i)
    knots.emplace_back(off_line(half * (2.0 * i / kKnots - 1)).affine().cast<float>());
  for (Scan* copy : {&scan.mapping, &scan.tracking}) {
    for (std::size_t i = 0; i < copy->times.size(); ++i) {
      const float place = (copy->times[i] / half + 1) * kKnots / 2;
      const int knot = std::clamp(static_cast<int>(place), 0, kKnots - 1);
      const Eigen::Vector4f point = copy->points[i].homogeneous();
      const Eigen::Vector3f early = knots[knot] * point;
      copy->points[i] = early + (place - static_cast<float>(knot)) * (knots[knot + 1] * point - early);
    }
  }
  const Twist first = log_se3(off_line(-half));
  const Twist last = log_se3(off_line(half));
  steadying.motion = {(last - first) / (2 * half), (last + first) / (half * half)};
  return steadying;
}

}  // namespace cairn
