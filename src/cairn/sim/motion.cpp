#include "cairn/sim/motion.h"

#include <limits>
#include <utility>

#include "cairn/core/random.h"
#include "cairn/sim/mesh.h"

namespace cairn::sim {
namespace {

constexpr double kTick = 0.01;  ///< Seconds.
constexpr double kTurn = 360 * kDegree;

/// x, y, z, roll, pitch and unwrapped yaw.
using State = Eigen::Matrix<double, 6, 1>;

/// Limits in metres and seconds.
struct Pace {
  double start_speed;
  double top_speed;
  double acceleration;
  double side_acceleration;
};

struct Progress {
  double distance;
  double speed;
  double acceleration;
  double heading;  ///< Unwrapped.
};

/// The progress at each tick of the quickest trip that `pace` allows.
std::vector<Progress> travel(const Path& path, double length, const Pace& pace) {
  Spline<double> limit{{}, pace.top_speed / 20};
  const int steps = static_cast<int>(path.length() / limit.step) + 1;
  for (int i = 0; i <= steps; ++i) {
    const double bend = std::max(std::abs(path.curvature(i * limit.step)), 1e-9);
    limit.samples.push_back(std::min(pace.top_speed, std::sqrt(pace.side_acceleration / bend)));
  }
  std::vector<double>& speeds = limit.samples;
  const auto reachable = [&](double from) {
    return std::sqrt(from * from + 2 * pace.acceleration * limit.step);
  };
  for (int i = steps; i > 0; --i) speeds[i - 1] = std::min(speeds[i - 1], reachable(speeds[i]));

  constexpr double kReactionTime = 0.3;
  std::vector<Progress> ticks{{0, pace.start_speed, 0, path.heading(0)}};
  do {
    Progress now = ticks.back();
    const double wanted = limit(now.distance + now.speed * kReactionTime);
    now.acceleration = std::min((wanted - now.speed) / kReactionTime, pace.acceleration);
    now.speed += now.acceleration * kTick;
    now.distance += now.speed * kTick;
    now.heading += std::remainder(path.heading(now.distance) - now.heading, kTurn);
    ticks.push_back(now);
  } while (ticks.back().distance < length);
  return ticks;
}

/// A damped spring that trails a target.
struct Spring {
  double hertz;
  double damping;  ///< 1 is critical.
  double value = 0;
  double top_rate = std::numeric_limits<double>::infinity();
  double rate = 0;

  double follow(double target) {
    const double omega = kTurn * hertz;
    rate += (omega * omega * (target - value) - 2 * damping * omega * rate) * kTick;
    rate = std::clamp(rate, -top_rate, top_rate);
    return value += rate * kTick;
  }
};

Pose pose_of(const State& state) {
  return upright(state.head<2>(), state[2], state[5]) *
         Eigen::AngleAxisd(state[4], Eigen::Vector3d::UnitY()) *
         Eigen::AngleAxisd(state[3], Eigen::Vector3d::UnitX());
}

Motion through(std::vector<State> states) {
  Spline<State> spline{std::move(states), kTick};
  const double duration = spline.span();
  return {[spline = std::move(spline)](double seconds) { return pose_of(spline(seconds)); }, duration};
}

/// The ground's rise per metre towards `heading`, between wheels 2 m apart.
double slope(const Ground& ground, const Eigen::Vector2d& position, double heading) {
  const Eigen::Vector2d reach(std::cos(heading), std::sin(heading));
  return (ground(position + reach) - ground(position - reach)) / 2;
}

}  // namespace

Motion drive(const Path& path, double length, const Ground& ground, std::uint64_t seed) {
  constexpr Pace kCar{.start_speed = 10, .top_speed = 10, .acceleration = 2, .side_acceleration = 2.5};
  constexpr double kRoofHeight = 1.8;
  constexpr double kLean = 0.5 * kDegree;   // For each m/s² sideways.
  constexpr double kDive = 0.35 * kDegree;  // For each m/s² of braking.
  constexpr double kRoughness = 0.4 * kDegree;

  Random random(seed);
  Spring roll{1.6, 0.35};
  Spring pitch{1.3, 0.35};
  Spring heave{1.2, 0.35};
  std::vector<State> states;
  for (const Progress& now : travel(path, length, kCar)) {
    const Eigen::Vector2d position = path.position(now.distance);
    const double shake = kRoughness * now.speed / kCar.top_speed;
    roll.follow(kLean * now.speed * now.speed * path.curvature(now.distance) + shake * random.normal());
    pitch.follow(-kDive * now.acceleration + shake * random.normal());
    heave.follow(0.02 * random.normal());
    states.push_back({position.x(), position.y(), ground(position) + kRoofHeight + heave.value,
                      roll.value + slope(ground, position, now.heading + kTurn / 4),
                      pitch.value - slope(ground, position, now.heading), now.heading});
  }
  return through(std::move(states));
}

Motion walk(const Path& path, double length, std::uint64_t seed) {
  constexpr Pace kWalker{.start_speed = 0, .top_speed = 1.3, .acceleration = 0.8, .side_acceleration = 0.7};
  constexpr double kHandHeight = 1.45;
  constexpr double kStridesPerSecond = 0.9;  // A stride is two steps.

  Random random(seed);
  Spring yaw{0.7, 1, path.heading(0), 80 * kDegree};
  Spring pitch{0.5, 1};
  Spring roll{0.5, 1};
  Eigen::Vector3d glance = Eigen::Vector3d::Zero();  // Roll, pitch and yaw, away from straight ahead.
  double until_next_glance = 2;
  double phase = 0;
  std::vector<State> states;
  for (const Progress& now : travel(path, length, kWalker)) {
    if ((until_next_glance -= kTick) < 0) {
      const double size = glance.isZero() ? kDegree : 0;
      glance =
          size * Eigen::Vector3d{random.uniform(-6, 6), random.uniform(-14, 14), random.uniform(-60, 60)};
      until_next_glance = random.uniform(1.2, 3.5);
    }
    phase += kTurn * kStridesPerSecond * kTick;
    const double vigour = now.speed / kWalker.top_speed;
    const double sway = vigour * std::sin(phase);
    const double bob = vigour * std::sin(2 * phase);
    const Eigen::Vector2d left(-std::sin(now.heading), std::cos(now.heading));
    const Eigen::Vector2d position = path.position(now.distance) + 0.03 * sway * left;
    states.push_back({position.x(), position.y(), kHandHeight + 0.025 * bob,
                      roll.follow(glance.x()) + 2 * kDegree * sway,
                      pitch.follow(glance.y()) + 1.2 * kDegree * bob,
                      yaw.follow(now.heading + glance.z()) + 2 * kDegree * sway});
  }
  return through(std::move(states));
}

Motion glide(const Oval& oval, double length, std::uint64_t seed) {
  constexpr double kSquareness = 0.03;  // The third harmonic, which flattens the sides of an ellipse.
  Random random(seed, 2);
  State phases;
  for (double& phase : phases) phase = kTurn * random.uniform();
  const double sway = 0.03 * oval.half_size.minCoeff();
  const State amplitudes{sway, sway, 0.06, 1.5 * kDegree, 2 * kDegree, 2 * kDegree};
  const State cycles_per_lap{1.6, 2.3, 4.7, 5.3, 3.6, 2.7};

  Motion motion{[=](double seconds) {
                  const double angle = kTurn * (seconds / oval.lap_s - 0.25);
                  const double a = oval.half_size.x();
                  const double b = oval.half_size.y();
                  const double heading =
                      std::atan2(b * (std::cos(angle) + 3 * kSquareness * std::cos(3 * angle)),
                                 a * (3 * kSquareness * std::sin(3 * angle) - std::sin(angle)));
                  const State steady{a * (std::cos(angle) - kSquareness * std::cos(3 * angle)),
                                     b * (std::sin(angle) + kSquareness * std::sin(3 * angle)),
                                     oval.height,
                                     0,
                                     0,
                                     heading};
                  const State waves = (cycles_per_lap * angle + phases).array().sin();
                  return pose_of(steady + amplitudes.cwiseProduct(waves));
                },
                length == 0 ? oval.lap_s / 0.85 : 0};
  const auto position = [&] {
    return Eigen::Vector3d(motion.world_from_body(motion.duration).translation());
  };
  while (length > 0) {
    const Eigen::Vector3d before = position();
    motion.duration += kTick;
    length -= (position() - before).norm();
  }
  return motion;
}

Motion circle(Path lap, double start, double speed, Ground ground) {
  return {[lap = std::move(lap), ground = std::move(ground), start, speed](double seconds) {
            const double laps = (start + speed * seconds) / lap.length();
            const double distance = (laps - std::floor(laps)) * lap.length();
            const Eigen::Vector2d position = lap.position(distance);
            return upright(position, ground(position), lap.heading(distance) + (speed < 0 ? kTurn / 2 : 0));
          },
          std::numeric_limits<double>::infinity()};
}

}  // namespace cairn::sim
