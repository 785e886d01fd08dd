#include "cairn/io/stamp_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "cairn/core/error.h"
#include "cairn/core/frame_slice.h"

namespace cairn {
namespace {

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

bool StampOrder::next_is_stray(std::span<const Stamp> ahead, Notes& notes) {
  const std::size_t index = seen_++;
  if (is_stray(last_, ahead.first(std::min(kLookAhead + 1, ahead.size())))) {
    if (strays_++ == 0) first_stray_ = index;
    return true;
  }
  const double step = to_seconds(ahead.front()) - to_seconds(last_);
  if (last_ != Stamp::min() && (step < 0 || step > to_seconds(kLongestGap)) && jumps_++ == 0) {
    notes.add(fmt::format("the clock jumps by {:+.3f} s at {} {}", step, item_, index));
  }
  last_ = ahead.front();
  return false;
}

void StampOrder::finish(Notes& notes) const {
  if (jumps_ > 1) notes.add(fmt::format("the clock jumps {} times in all", jumps_));
  if (strays_ > 0) {
    notes.add(fmt::format("{0}s dropped for a repeated or out-of-order stamp: {1}, first {0} {2}", item_,
                          strays_, first_stray_));
  }
}

std::vector<bool> find_stray_stamps(std::span<const Stamp> stamps, Notes& notes) {
  StampOrder order;
  std::vector<bool> stray(stamps.size());
  for (std::size_t i = 0; i < stamps.size(); ++i) stray[i] = order.next_is_stray(stamps.subspan(i), notes);
  order.finish(notes);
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
