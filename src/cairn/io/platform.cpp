#include "cairn/io/platform.h"

#include <algorithm>
#include <deque>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn {
namespace {

constexpr Stamp kReachBack = std::chrono::seconds(5);
constexpr Stamp kShortestJump = std::chrono::seconds(1);
constexpr double kStandardGravity = 9.80665;
constexpr std::size_t kSamplesForUnit = 51;

template <typename Sample>
bool admit(std::string_view kind, const MotionSource<Sample>& source, const TimeSpan& frames, Notes& notes) {
  if (!frames.meets({source.times.first - source.clock_lead, source.times.last - source.clock_lead})) {
    notes.add(
        fmt::format("{} {} is set aside, as it is on another clock: its stamps run from {:.3f} to {:.3f} s, "
                    "and the frames' "
                    "from {:.3f} to {:.3f} s",
                    kind, source.name, to_seconds(source.times.first), to_seconds(source.times.last),
                    to_seconds(frames.first), to_seconds(frames.last)));
    return false;
  }
  notes.add(fmt::format(
      "{} found: {}, {}", kind, source.name,
      source.sensor_from_source
          ? fmt::format("{:.3f} m from the sensor", source.sensor_from_source->translation().norm())
          : "with no known mounting"));
  return true;
}

// Gravity dominates what an accelerometer feels, even on the move.
bool is_in_g(const std::deque<ImuSample>& samples) {
  const auto near_one = [](const ImuSample& sample) {
    return sample.acceleration.norm() > 0.5 && sample.acceleration.norm() < 2;
  };
  return 2 * static_cast<std::size_t>(std::ranges::count_if(samples, near_one)) > samples.size();
}

}  // namespace

template <typename Sample>
std::vector<Sample> Platform::Feed<Sample>::take(const TimeSpan& wanted, std::size_t frame_jumps) {
  std::vector<Sample> samples;
  while (source && jumps <= frame_jumps) {
    if (jumps == frame_jumps && passed && *passed >= wanted.last) break;
    if (!waiting && (waiting = source->next())) waiting->stamp -= source->clock_lead;
    if (!waiting) break;
    if (passed && waiting->stamp < *passed - kShortestJump) {
      ++jumps;
      passed.reset();
      continue;
    }
    if (!passed || waiting->stamp > *passed) {
      if (jumps == frame_jumps && waiting->stamp >= wanted.first) samples.push_back(*waiting);
      passed = waiting->stamp;
    }
    waiting.reset();
  }
  return samples;
}

MotionSamples Platform::samples_until(Stamp stamp) {
  const bool jumped = asked_ && stamp < *asked_ - kShortestJump;
  const TimeSpan wanted{asked_ && !jumped ? Stamp::min() : stamp - kReachBack, stamp};
  jumps_ += jumped ? 1 : 0;
  asked_ = stamp;
  return {imu_.take(wanted, jumps_), wheels_.take(wanted, jumps_)};
}

Pose Platform::sensor_from(const std::string& frame) const {
  if (!lookup_) throw InputError("the recording has no tf, so the frame '{}' is unknown", excerpt(frame));
  return lookup_(frame);
}

void Platform::add(MotionSource<ImuSample> source, const TimeSpan& frames, Notes& notes) {
  if (!admit("IMU", source, frames, notes)) return;
  std::deque<ImuSample> first;
  while (first.size() < kSamplesForUnit) {
    const std::optional<ImuSample> sample = source.next();
    if (!sample) break;
    first.push_back(*sample);
  }
  const double scale = is_in_g(first) ? kStandardGravity : 1;
  if (scale != 1) notes.add(fmt::format("the acceleration of {} is in g, judging by its size", source.name));
  source.next = [first = std::move(first), rest = std::move(source.next), scale]() mutable {
    std::optional<ImuSample> sample = first.empty() ? rest() : first.front();
    if (!first.empty()) first.pop_front();
    if (sample) sample->acceleration *= scale;
    return sample;
  };
  imu_.source = std::move(source);
}

void Platform::add(MotionSource<OdometrySample> source, const TimeSpan& frames, Notes& notes) {
  if (admit("wheel odometry", source, frames, notes)) wheels_.source = std::move(source);
}

}  // namespace cairn
