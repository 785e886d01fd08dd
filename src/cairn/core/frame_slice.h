#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace cairn {

/// `FIRST:END[:STEP]`, as a Python slice. The step is positive, since time runs forwards.
class FrameSlice {
 public:
  explicit FrameSlice(std::string_view text);

  /// The frames chosen from a recording of `count`.
  [[nodiscard]] std::vector<std::size_t> choose(std::size_t count) const;

  /// For a stream of unknown length. The last two mean nothing if the first is true.
  [[nodiscard]] bool counts_from_end() const { return first_.value_or(0) < 0 || end_.value_or(0) < 0; }
  [[nodiscard]] bool ends_before(std::size_t frame) const {
    return end_ && std::cmp_greater_equal(frame, *end_);
  }
  [[nodiscard]] bool has(std::size_t frame) const {
    const auto first = static_cast<std::size_t>(first_.value_or(0));
    return frame >= first && !ends_before(frame) && (frame - first) % step_ == 0;
  }

 private:
  std::optional<std::int64_t> first_;
  std::optional<std::int64_t> end_;
  std::size_t step_ = 1;
};

}  // namespace cairn
