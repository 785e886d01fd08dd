#include "cairn/sim/simulation.h"

#include <tbb/parallel_for.h>

#include <utility>

#include "cairn/core/error.h"
#include "cairn/sim/props.h"

namespace cairn::sim {
namespace {

/// Every body lies within this many metres of its origin.
constexpr double kBodyRadius = 2.6;

Lidar checked_lidar(const Scenario& scenario) {
  const Lidar lidar = scenario.lidar.value_or(default_lidar(scenario.scene));
  if (lidar.beams < 1 || lidar.beams > 1024 || lidar.columns < 1 || lidar.columns > 16384) {
    throw InputError("cannot simulate {} beams by {} columns; choose 1 to 1024 beams and 1 to 16384 columns",
                     lidar.beams, lidar.columns);
  }
  if (!(-90 < lidar.lowest_deg && lidar.lowest_deg <= lidar.highest_deg && lidar.highest_deg < 90)) {
    throw InputError("cannot simulate beams from {}° to {}°; give a rising span between -90° and 90°",
                     lidar.lowest_deg, lidar.highest_deg);
  }
  if (!(0 < lidar.min_range_m && lidar.min_range_m < lidar.max_range_m && lidar.rate_hz >= 1 &&
        lidar.noise_m >= 0)) {
    throw InputError("a simulated LiDAR needs 0 < least range < greatest range, 1 Hz or more, and noise ≥ 0");
  }
  return lidar;
}

Points beam_directions(const Lidar& lidar) {
  Points directions;
  for (int column = 0; column < lidar.columns; ++column) {
    const double azimuth = (180 - 360.0 * (column + 1) / lidar.columns) * kDegree;
    for (int beam = 0; beam < lidar.beams; ++beam) {
      const double share = lidar.beams > 1 ? beam / (lidar.beams - 1.0) : 0.5;
      const double elevation = std::lerp(lidar.lowest_deg, lidar.highest_deg, share) * kDegree;
      directions.emplace_back(std::cos(elevation) * std::cos(azimuth),
                              std::cos(elevation) * std::sin(azimuth), std::sin(elevation));
    }
  }
  return directions;
}

}  // namespace

Simulation::Simulation(const Scenario& scenario) : Simulation(make_world(scenario), scenario) {}

Simulation::Simulation(World world, const Scenario& scenario)
    : scenario_(scenario),
      lidar_(checked_lidar(scenario)),
      world_(std::move(world)),
      surface_(world_.mesh),
      bodies_{Surface(body_mesh(Body::kCar)), Surface(body_mesh(Body::kPerson))},
      directions_(beam_directions(lidar_)) {}

std::size_t Simulation::size() const { return world_.sensor.samples(lidar_.rate_hz); }

Stamp Simulation::stamp(std::size_t frame) const {
  return from_seconds(static_cast<double>(frame) / lidar_.rate_hz);
}

Pose Simulation::world_from_sensor(Stamp stamp) const {
  return world_.sensor.world_from_body(to_seconds(stamp));
}

Trajectory Simulation::truth() const {
  Trajectory poses(size());
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    poses[frame] = {stamp(frame), world_from_sensor(stamp(frame))};
  }
  return poses;
}

float Simulation::column_time(std::size_t column) const {
  if (!scenario_.motion_distortion) return 0;
  return static_cast<float>((static_cast<double>(column + 1) / lidar_.columns - 1) / lidar_.rate_hz);
}

std::vector<Simulation::Nearby> Simulation::movers_in_range(double seconds) const {
  const Eigen::Vector3d sensor = world_.sensor.world_from_body(seconds).translation();
  const double reach = lidar_.max_range_m + kBodyRadius + 2 * kSpeedLimit / lidar_.rate_hz;
  std::vector<Nearby> nearby;
  for (const Mover& mover : world_.movers) {
    const Eigen::Vector3d position = mover.motion.world_from_body(seconds).translation();
    if ((position - sensor).norm() < reach) nearby.push_back({&mover, position});
  }
  return nearby;
}

void Simulation::cast_column(std::size_t column, double seconds, std::span<const Nearby> movers,
                             std::span<float> static_ranges, std::span<float> ranges) const {
  const auto directions = std::span(directions_).subspan(column * lidar_.beams, lidar_.beams);
  const Pose sensor = world_.sensor.world_from_body(seconds);
  surface_.cast(sensor, directions, static_ranges);
  std::ranges::copy(static_ranges, ranges.begin());

  // The column's rays fan out in a half-plane, which most movers are far from.
  const Eigen::Vector2d level = directions.front().head<2>().cast<double>().normalized();
  const Eigen::Vector3d ahead = sensor.linear().leftCols<2>() * level;
  const Eigen::Vector3d across = sensor.linear().col(2).cross(ahead);
  const double margin = kBodyRadius + kSpeedLimit / lidar_.rate_hz;
  for (const auto& [mover, position] : movers) {
    const Eigen::Vector3d offset = position - sensor.translation();
    if (std::abs(offset.dot(across)) > margin || offset.dot(ahead) < -margin) continue;
    const Pose body_from_sensor = mover->motion.world_from_body(seconds).inverse() * sensor;
    bodies_[static_cast<std::size_t>(mover->body)].cast(body_from_sensor, directions, ranges);
  }
}

LabelledScan Simulation::labelled_scan(std::size_t frame) const {
  const std::size_t beams = lidar_.beams;
  const auto no_return = static_cast<float>(lidar_.max_range_m);
  const double seconds = to_seconds(stamp(frame));
  const std::vector<Nearby> movers = movers_in_range(seconds);
  const std::uint64_t noise_seed = Random(~scenario_.seed, frame).bits();

  std::vector<float> static_ranges(directions_.size(), no_return);
  std::vector<float> ranges(directions_.size());
  std::vector<float> noise(directions_.size());
  tbb::parallel_for(std::size_t{0}, static_cast<std::size_t>(lidar_.columns), [&](std::size_t column) {
    const auto part = [&](std::vector<float>& all) { return std::span(all).subspan(column * beams, beams); };
    cast_column(column, seconds + column_time(column), movers, part(static_ranges), part(ranges));
    Random random(noise_seed, column);
    for (float& error : part(noise)) error = static_cast<float>(lidar_.noise_m) * random.normal();
  });

  LabelledScan result{{frame, stamp(frame), {}, {}}, {}};
  result.scan.points.reserve(ranges.size());
  for (std::size_t ray = 0; ray < ranges.size(); ++ray) {
    const float measured = ranges[ray] + noise[ray];
    if (ranges[ray] >= no_return || measured < lidar_.min_range_m) continue;
    result.scan.points.emplace_back(measured * directions_[ray]);
    if (scenario_.motion_distortion) result.scan.times.push_back(column_time(ray / beams));
    result.moving.push_back(ranges[ray] < static_ranges[ray]);
  }
  return result;
}

}  // namespace cairn::sim
