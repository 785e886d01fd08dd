#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace cairn {

/// What a reader inferred, each said once, in the order found.
class Notes {
 public:
  void add(std::string note) {
    if (std::ranges::find(lines_, note) == lines_.end()) lines_.push_back(std::move(note));
  }

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

}  // namespace cairn
