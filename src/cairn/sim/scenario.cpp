#include "cairn/sim/scenario.h"

#include <fmt/ranges.h>

#include "cairn/core/error.h"
#include "cairn/sim/world.h"

namespace cairn::sim {
namespace {

struct Scene {
  const char* name;
  World (*make)(std::uint64_t seed, double length);
  Lidar lidar;
};

constexpr Lidar kRoofLidar;
constexpr Lidar kHandheldLidar{.beams = 32, .lowest_deg = -45, .highest_deg = 45, .max_range_m = 50};
constexpr std::array<Scene, 6> kScenes{{{"town", make_town, kRoofLidar},
                                        {"blocks", make_blocks, kRoofLidar},
                                        {"rooms", make_rooms, kHandheldLidar},
                                        {"corridor", make_corridor, kHandheldLidar},
                                        {"gallery", make_gallery, kHandheldLidar},
                                        {"square", make_square, kRoofLidar}}};

const Scene& find_scene(const std::string& name) {
  for (const Scene& scene : kScenes) {
    if (name == scene.name) return scene;
  }
  throw InputError("there is no scene called '{}'; choose one of {}", name, fmt::join(scene_names(), ", "));
}

}  // namespace

std::vector<std::string> scene_names() {
  std::vector<std::string> names(kScenes.size());
  std::ranges::transform(kScenes, names.begin(), &Scene::name);
  return names;
}

Lidar default_lidar(const std::string& scene) { return find_scene(scene).lidar; }

World make_world(const Scenario& scenario) {
  constexpr double kLongest = 10'000;
  if (!(scenario.length_m >= 0 && scenario.length_m <= kLongest)) {
    throw InputError("cannot simulate a trip of {} m; choose up to {} m, or 0 for the standard route",
                     scenario.length_m, kLongest);
  }
  World world = find_scene(scenario.scene).make(scenario.seed, scenario.length_m);
  if (!scenario.moving_objects) world.movers.clear();
  return world;
}

}  // namespace cairn::sim
