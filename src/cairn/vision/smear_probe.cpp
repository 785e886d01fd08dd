#include "cairn/vision/smear_probe.h"

#include <Eigen/LU>
#include <algorithm>

namespace cairn {
namespace {

constexpr std::size_t kProbes = 24;
constexpr int kPaceRounds = 4;
constexpr float kMostFineProbe = 24;  // Pixels of smear.
constexpr float kLostLikeness = 0.75F;
constexpr double kPaceStiffness = 0.05;  // The cost of a change by as much as the smear itself.

// Sightings come from all over the image, so this takes the sharpest look from each run of them.
std::vector<SmearProbe> sharpest_probes(const LandmarkMap& map, const View& view, const Fix& fix) {
  std::vector<SmearProbe> all;
  for (const Sighting& sighting : fix.sightings) {
    if (auto probe = SmearProbe::at(map, sighting, view, fix.exposure)) all.push_back(std::move(*probe));
  }
  std::vector<SmearProbe> chosen;
  if (all.size() < kProbes) return chosen;
  for (std::size_t i = 0; i < kProbes; ++i) {
    const std::size_t first = i * all.size() / kProbes;
    chosen.push_back(
        std::ranges::min(std::span(all).subspan(first, (i + 1) * all.size() / kProbes - first), {},
                         [](const SmearProbe& probe) { return probe.speeds.look.squaredNorm(); }));
  }
  return chosen;
}

}  // namespace

std::optional<SmearProbe> SmearProbe::at(const LandmarkMap& map, const Sighting& sighting, const View& view,
                                         const Exposure& exposure) {
  const Landmark& landmark = map.landmarks[sighting.landmark];
  SmearProbe probe;
  probe.look_ = landmark.look ? landmark.look->coarse.lock() : nullptr;
  if (!probe.look_) return std::nullopt;
  probe.view_ = &view.pyramid;
  probe.look_pixel_ = landmark.look->pixel;
  probe.view_pixel_ = view.rig.camera.pixel(sighting.measurement.ray.cast<double>()).cast<float>();
  probe.warp_ = warp_of(map, *landmark.look, landmark.position, view, exposure);
  probe.speeds = smears_of(map, *landmark.look, landmark.position, view, exposure, 1);
  probe.seen = exposure.camera_from_world * landmark.position;
  return probe;
}

std::optional<float> SmearProbe::likeness(const Smears& smears, int level) const {
  const Smears lacking = smears.lacking();
  const std::optional<Alignment> found = Patch(*look_, level, look_pixel_, warp_.inverse() * lacking.look)
                                             .align(*view_, view_pixel_, warp_, lacking.view);
  return found ? std::optional(found->correlation) : std::nullopt;
}

Twist fit_pace(const LandmarkMap& map, const View& view, const Fix& fix) {
  const Twist& guess = fix.exposure.pace;
  const std::vector<SmearProbe> probes = sharpest_probes(map, view, fix);
  if (probes.empty()) return guess;
  const double shutter = map.calibration.shutter;
  const double pixels_per_pace = view.rig.camera.focal.x() * shutter;
  const float length = middle_smear(view.rig.camera, map.keyframes.back().depth, guess * shutter);
  const auto cost = [&](const Twist& pace) {
    double sum = 0;
    for (const SmearProbe& probe : probes) {
      const Smears smears{image_motion(view.rig.camera, probe.seen, pace * shutter),
                          probe.speeds.look * shutter};
      sum += std::log(1.01 - probe.likeness(smears, length < kMostFineProbe ? 1 : 2).value_or(kLostLikeness));
    }
    return sum / kProbes +
           kPaceStiffness * std::pow((pace - guess).norm() * pixels_per_pace / (length + 10), 2);
  };

  // A compass search, as the cost jumps wherever a patch is lost.
  Twist best = guess;
  double least = cost(best);
  double step = (6 + 0.3 * length) / pixels_per_pace;
  const auto gains = [&](int axis, double change) {
    const Twist pace = best + change * Twist::Unit(axis);
    const double found = cost(pace);
    if (found >= least) return false;
    least = found;
    best = pace;
    return true;
  };
  for (int round = 0; round < kPaceRounds; ++round) {
    const bool tilted = gains(3, step) || gains(3, -step);
    const bool panned = gains(4, step) || gains(4, -step);
    if (!tilted && !panned) step /= 2;
  }
  return best;
}

}  // namespace cairn
