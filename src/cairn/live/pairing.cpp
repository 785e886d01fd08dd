#include "cairn/live/pairing.h"

namespace cairn::live {

std::optional<Arrival> take_pair(Tray& firsts, Tray& seconds, Stamp tolerance) {
  constexpr std::size_t kLongestLag = 8;  // Frames.
  if (firsts.waiting.empty()) return std::nullopt;
  const Stamp stamp = firsts.waiting.front().stamp;
  std::deque<Received>& others = seconds.waiting;
  const auto gap = [&](const Received& other) { return std::chrono::abs(other.stamp - stamp); };
  const auto nearest = std::ranges::min_element(others, {}, gap);
  const bool settled =
      !others.empty() && (2 * gap(*nearest) <= tolerance ||
                          (others.back().stamp > stamp && gap(others.back()) < std::chrono::seconds(1)));
  if (!settled && firsts.waiting.size() < std::min(kLongestLag, firsts.room)) return std::nullopt;

  Arrival arrival{firsts.pop()};
  if (others.empty()) return arrival;
  if (gap(*nearest) <= tolerance) arrival.second = *nearest;
  others.erase(others.begin(), nearest);  // It may be the nearest to the next frame too.
  return arrival;
}

}  // namespace cairn::live
