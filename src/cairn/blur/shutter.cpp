#include "cairn/blur/shutter.h"

#include <Eigen/LU>

#include "cairn/vision/smear.h"

namespace cairn {
namespace {

constexpr std::size_t kTriedInFrame = 24;
constexpr int kSamplesInFrame = 6;
constexpr std::size_t kFewestSamples = 12;
constexpr std::size_t kMostSamples = 120;
constexpr int kTimedLevel = 2;
constexpr float kLeastSpeed = 40;    // Pixels a second.
constexpr float kLeastExcess = 0.7;  // As a share of the speed.

// Pixels. Nothing if the patch was not found under any smear.
std::optional<float> best_length(const Look& look, const Pyramid& coarse, const View& view,
                                 const Eigen::Vector2f& pixel, const Eigen::Matrix2f& warp,
                                 const Eigen::Vector2f& direction) {
  std::optional<float> best;
  float highest = 0;
  for (const float length : {0.F, 4.F, 6.F, 9.F, 13.F, 18.F, 25.F, 34.F, 46.F, 62.F}) {
    const std::optional<Alignment> found =
        Patch(coarse, kTimedLevel, look.pixel, warp.inverse() * direction * length)
            .align(view.pyramid, pixel, warp);
    if (found && found->correlation > highest) {
      best = length;
      highest = found->correlation;
    }
  }
  return best;
}

}  // namespace

void ShutterTimer::observe(const LandmarkMap& map, const View& view, const Fix& fix, const Twist& velocity) {
  Exposure second = fix.exposure;  // As if the shutter were open for that long.
  second.smear = velocity;
  int taken = 0;
  const std::size_t stride = fix.sightings.size() / kTriedInFrame + 1;
  for (std::size_t i = 0; i < fix.sightings.size() && taken < kSamplesInFrame; i += stride) {
    const Sighting& sighting = fix.sightings[i];
    const Landmark& landmark = map.landmarks[sighting.landmark];
    const std::shared_ptr<const Pyramid> coarse = landmark.look ? landmark.look->coarse.lock() : nullptr;
    if (!coarse) continue;
    const Eigen::Matrix2f warp = warp_of(map, *landmark.look, landmark.position, view, second);
    const Smears speeds = smears_of(map, *landmark.look, landmark.position, view, second, 1);
    const float speed = speeds.excess().norm();
    if (speed < std::max(kLeastSpeed, kLeastExcess * speeds.view.norm())) continue;
    const Eigen::Vector2f pixel =
        view.rig.camera.pixel(sighting.measurement.ray.cast<double>()).cast<float>();
    ++taken;
    if (const auto length = best_length(*landmark.look, *coarse, view, pixel, warp, speeds.view.normalized()))
      samples_.push_back({*length / speed, speed});
  }
  while (samples_.size() > kMostSamples) samples_.pop_front();
}

// The weighted median.
double ShutterTimer::seconds() const {
  if (samples_.size() < kFewestSamples) return 0;
  std::vector<Sample> sorted(samples_.begin(), samples_.end());
  std::ranges::stable_sort(sorted, {}, &Sample::seconds);
  float half = 0;
  for (const Sample& sample : sorted) half += sample.speed / 2;
  for (const Sample& sample : sorted) {
    half -= sample.speed;
    if (half <= 0) return sample.seconds;
  }
  return 0;
}

}  // namespace cairn
