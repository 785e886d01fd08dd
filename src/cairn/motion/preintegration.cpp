#include "cairn/motion/preintegration.h"

#include <algorithm>

namespace cairn {
namespace {

constexpr double kLongestGap = 0.11;  // Seconds.

}  // namespace

std::vector<ImuDelta> preintegrate(const std::deque<ImuSample>& samples, const Eigen::Vector3d& gyro_bias,
                                   Stamp from, Stamp to) {
  std::vector<ImuDelta> deltas{{from}};
  auto after = std::ranges::upper_bound(samples, from, {}, &ImuSample::stamp);
  for (; after != samples.begin() && after != samples.end() && deltas.back().stamp < to; ++after) {
    const ImuSample& before = *(after - 1);
    const double period = to_seconds(after->stamp - before.stamp);
    if (period > kLongestGap) break;
    ImuDelta delta = deltas.back();
    const Stamp end = std::min(after->stamp, to);
    const double step = to_seconds(end - delta.stamp);
    const double share = (to_seconds(delta.stamp - before.stamp) + step / 2) / period;
    const Eigen::Vector3d turn =
        ((1 - share) * before.angular_velocity + share * after->angular_velocity - gyro_bias) * step;
    const Eigen::Vector3d force = (1 - share) * before.acceleration + share * after->acceleration;
    const Eigen::Matrix3d half = Eigen::AngleAxisd(turn.norm() / 2, turn.normalized()).matrix();
    const Eigen::Matrix3d middle = delta.turn * half;

    delta.shift += (delta.velocity + middle * force * step / 2) * step;
    delta.shift_per_bias += (delta.velocity_per_bias + middle * step / 2) * step;
    delta.velocity += middle * force * step;
    delta.velocity_per_bias += middle * step;
    delta.turn = middle * half;
    delta.turn_sum += turn;
    delta.seconds += step;
    delta.stamp = end;
    deltas.push_back(delta);
  }
  return deltas;
}

}  // namespace cairn
