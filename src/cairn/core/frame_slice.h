#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cairn {

/// `FIRST:END[:STEP]`, as a Python slice. The step is positive, since time runs forwards.
class FrameSlice {
 public:
  explicit FrameSlice(std::string_view text);

  /// The frames chosen from a recording of `count`.
  [[nodiscard]] std::vector<std::size_t> choose(std::size_t count) const;

 private:
  std::optional<std::int64_t> first_;
  std::optional<std::int64_t> end_;
  std::size_t step_ = 1;
};

}  // namespace cairn
