#include "cairn/core/frame_slice.h"

#include <algorithm>

#include "cairn/core/error.h"
#include "cairn/core/text.h"

namespace cairn {

FrameSlice::FrameSlice(std::string_view text) {
  const auto refusal = [text] {
    return InputError(
        "frames is '{}', but must be FIRST:END[:STEP] with a positive step, such as 100:200 or ::2",
        excerpt(text));
  };
  const auto colons = std::ranges::count(text, ':');
  if (colons < 1 || colons > 2) throw refusal();

  std::string_view rest = text;
  const auto take_part = [&] {
    const std::string_view part = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    const auto number = parse_number<std::int64_t>(part);
    if (!number && !part.empty()) throw refusal();
    return number;
  };
  first_ = take_part();
  end_ = take_part();
  const std::int64_t step = take_part().value_or(1);
  if (step < 1) throw refusal();
  step_ = static_cast<std::size_t>(step);
}

std::vector<std::size_t> FrameSlice::choose(std::size_t count) const {
  const auto size = static_cast<std::int64_t>(count);
  const auto resolve = [size](std::int64_t index) {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size));
  };
  std::vector<std::size_t> frames;
  const std::size_t end = resolve(end_.value_or(size));
  for (std::size_t frame = resolve(first_.value_or(0)); frame < end; frame += step_) frames.push_back(frame);
  return frames;
}

}  // namespace cairn
