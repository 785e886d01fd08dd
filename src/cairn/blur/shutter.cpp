#include "cairn/blur/shutter.h"

#include <algorithm>

#include "cairn/vision/smear_probe.h"

namespace cairn {
namespace {

constexpr std::size_t kTriedInFrame = 24;
constexpr int kSamplesInFrame = 6;
constexpr std::size_t kFewestSamples = 12;
constexpr std::size_t kMostSamples = 120;
constexpr int kTimedLevel = 2;
constexpr float kLeastSpeed = 40;    // Pixels a second.
constexpr float kLeastExcess = 0.7;  // As a share of the speed.

// Any blur hides a little of what a change of viewpoint does, so it must remove this share of the misfit.
constexpr float kSharpLead = 0.2F;

// Nothing if the patch was not found under any smear. `speed` is that of the blur which the look lacks.
std::optional<float> best_seconds(const SmearProbe& probe, float speed) {
  std::optional<float> best;
  float highest = 0;
  for (const float length : {0.F, 4.F, 6.F, 9.F, 13.F, 18.F, 25.F, 34.F, 46.F, 62.F}) {
    const float seconds = length / speed;
    const float likeness =
        probe.likeness({probe.speeds.view * seconds, probe.speeds.look * seconds}, kTimedLevel).value_or(0);
    if (likeness > highest) {
      best = seconds;
      highest = length == 0 ? likeness + kSharpLead * (1 - likeness) : likeness;
    }
  }
  return best;
}

}  // namespace

void ShutterTimer::observe(const LandmarkMap& map, const View& view, const Fix& fix, const Twist& velocity) {
  // The fix's own pace was fitted to the present estimate, and would only confirm it.
  Exposure exposure = fix.exposure;
  exposure.pace = velocity;
  int taken = 0;
  const std::size_t stride = fix.sightings.size() / kTriedInFrame + 1;
  for (std::size_t i = 0; i < fix.sightings.size() && taken < kSamplesInFrame; i += stride) {
    const std::optional<SmearProbe> probe = SmearProbe::at(map, fix.sightings[i], view, exposure);
    if (!probe) continue;
    const float speed = probe->speeds.lacking().look.norm();
    if (speed < std::max(kLeastSpeed, kLeastExcess * probe->speeds.view.norm())) continue;
    ++taken;
    if (const std::optional<float> seconds = best_seconds(*probe, speed))
      samples_.push_back({*seconds, speed});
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
