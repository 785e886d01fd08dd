#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cairn::sim {

/// A spinning scanner. It turns clockwise seen from above, and each sweep begins and ends at the back.
struct Lidar {
  int beams = 64;
  int columns = 1024;
  double lowest_deg = -24;
  double highest_deg = 8;
  double min_range_m = 0.3;
  double max_range_m = 100;
  double rate_hz = 10;
  double noise_m = 0.02;  ///< The standard deviation of a range.
};

/// Everything that decides a simulation's bytes.
struct Scenario {
  std::string scene = "town";
  std::uint64_t seed = 1;
  double length_m = 0;           ///< 0: the scene's standard route.
  std::optional<Lidar> lidar{};  ///< Unset: `default_lidar(scene)`.
  bool moving_objects = true;
  bool motion_distortion = true;  ///< Off: a whole sweep is taken at its stamp, and has no point times.
};

struct World;

std::vector<std::string> scene_names();

/// These two throw InputError for an unknown scene, and the second for a length out of range.
Lidar default_lidar(const std::string& scene);
World make_world(const Scenario& scenario);

}  // namespace cairn::sim
