#include "cairn/deepvo/step.h"

#include <algorithm>
#include <optional>

namespace cairn {
namespace {

constexpr double kLongestBlindSeconds = 2.5;  // Longer, and a whole corner could go unseen.
constexpr std::ptrdiff_t kStepsAveraged = 2;

bool blind(const Step& step) { return step.kind == Step::Kind::kBlind; }

// Over the first few steps of a range.
template <typename Iterator>
std::optional<Twist> velocity_of(Iterator step, Iterator end) {
  Twist sum = Twist::Zero();
  double seconds = 0;
  for (end = step + std::min(kStepsAveraged, end - step); step != end && !blind(*step); ++step) {
    sum += log_se3(step->previous_from_current);
    seconds += step->seconds;
  }
  if (seconds <= 0) return std::nullopt;
  return sum / seconds;
}

}  // namespace

void fill_blind_steps(std::span<Step> steps) {
  for (auto end = steps.begin(); end != steps.end();) {
    const auto first = std::find_if(end, steps.end(), blind);
    end = std::find_if_not(first, steps.end(), blind);
    const std::span gap(first, end);
    const std::optional<Twist> before = velocity_of(std::reverse_iterator(first), steps.rend());
    const std::optional<Twist> after = velocity_of(end, steps.end());
    double seconds = 0;
    for (const Step& step : gap) seconds += step.seconds;
    if (!before || !after || seconds > kLongestBlindSeconds ||
        std::ranges::any_of(gap, [](const Step& step) { return step.seconds <= 0; }))
      continue;
    double elapsed = 0;
    for (Step& step : gap) {
      const double share = (elapsed + step.seconds / 2) / seconds;
      step.previous_from_current = exp_se3(step.seconds * ((1 - share) * *before + share * *after));
      step.kind = Step::Kind::kKnown;
      elapsed += step.seconds;
    }
  }
}

}  // namespace cairn
