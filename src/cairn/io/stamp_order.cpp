#include "cairn/io/stamp_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "cairn/core/error.h"
#include "cairn/core/frame_slice.h"

namespace cairn {
namespace {

// The stamps that must follow a step back, without catching up, for it to count as a jump of the clock.
constexpr std::size_t kLookAhead = 3;
// A longer gap is reported as a jump.
constexpr Stamp kLongestGap = std::chrono::minutes(10);

// `ahead` starts with the stamp in question, and `last` is the latest one kept.
bool is_stray(Stamp last, std::span<const Stamp> ahead) {
  if (ahead.front() > last) {
    // Too late, if what follows carries on from `last` beneath it.
    return ahead.size() > 2 && ahead[1] > last && ahead[1] < ahead[0] && ahead[2] <= ahead[0];
  }
  const bool rising = std::ranges::adjacent_find(ahead, std::greater_equal{}) == ahead.end();
  return ahead.size() == 1 || !rising || ahead.back() > last;
}

}  // namespace

std::vector<bool> find_stray_stamps(std::span<const Stamp> stamps, Notes& notes) {
  std::vector<bool> stray(stamps.size());
  std::vector<std::size_t> strays;
  std::size_t jumps = 0;
  Stamp last = Stamp::min();
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    stray[i] = is_stray(last, stamps.subspan(i, std::min(kLookAhead + 1, stamps.size() - i)));
    if (stray[i]) {
      strays.push_back(i);
      continue;
    }
    const double step = to_seconds(stamps[i]) - to_seconds(last);
    if (last != Stamp::min() && (step < 0 || step > to_seconds(kLongestGap)) && jumps++ == 0) {
      notes.add(fmt::format("the clock jumps by {:+.3f} s at frame {}", step, i));
    }
    last = stamps[i];
  }
  if (jumps > 1) notes.add(fmt::format("the clock jumps {} times in all", jumps));
  if (!strays.empty()) {
    notes.add(fmt::format("frames dropped for a repeated or out-of-order stamp: {}, first frame {}",
                          strays.size(), strays.front()));
  }
  return stray;
}

std::vector<std::size_t> slice_frames(const std::filesystem::path& input, std::size_t count,
                                      const std::string& slice) {
  std::vector<std::size_t> frames = FrameSlice(slice).choose(count);
  if (frames.empty()) {
    throw InputError("{}: frames {} chooses none of its {} frames, which count from 0", input.string(), slice,
                     count);
  }
  return frames;
}

ChosenFrames choose_frames(const std::filesystem::path& input, std::span<const Stamp> stamps,
                           const std::string& slice, Notes& notes) {
  const std::vector<bool> stray = find_stray_stamps(stamps, notes);
  ChosenFrames chosen{slice_frames(input, stamps.size(), slice)};
  chosen.dropped = std::erase_if(chosen.frames, [&](std::size_t frame) { return stray[frame]; });
  return chosen;
}

}  // namespace cairn
