#include "cairn/io/stream_pairing.h"

#include <algorithm>
#include <numeric>

#include "cairn/core/error.h"

namespace cairn {
namespace {

// Bounds the search in a stream whose clock stands still.
constexpr std::ptrdiff_t kMaxCandidates = 64;

std::string describe(const StampedStream& stream) {
  if (stream.stamps.empty()) return stream.name + " is empty";
  const auto [first, last] = std::ranges::minmax(stream.stamps);
  return fmt::format("{} runs from {:.3f} to {:.3f} s", stream.name, to_seconds(first), to_seconds(last));
}

}  // namespace

std::vector<std::optional<std::size_t>> pair_by_time(const StampedStream& first, const StampedStream& second,
                                                     Stamp tolerance, Notes& notes) {
  const auto stamp_of = [&](std::size_t i) { return second.stamps[i]; };
  std::vector<std::size_t> sorted(second.stamps.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::stable_sort(sorted, {}, stamp_of);

  std::vector<std::optional<std::size_t>> partners;
  std::size_t expected = 0;
  for (const Stamp stamp : first.stamps) {
    const auto begin = std::ranges::lower_bound(sorted, stamp - tolerance, {}, stamp_of);
    const auto end = std::ranges::upper_bound(sorted, stamp + tolerance, {}, stamp_of);
    const std::span<const std::size_t> near(begin, begin + std::min(end - begin, kMaxCandidates));
    if (near.empty()) {
      partners.emplace_back();
      continue;
    }
    // After the clock jumps back, a time comes twice. The right one is next to the last partner.
    std::size_t best = std::ranges::min(
        near, {}, [&](std::size_t i) { return i >= expected ? i - expected : expected - i; });
    const auto gap = [&](std::size_t i) { return std::chrono::abs(stamp_of(i) - stamp); };
    while (best + 1 < sorted.size() && gap(best + 1) < gap(best)) ++best;
    while (best > 0 && gap(best - 1) < gap(best)) --best;
    partners.emplace_back(best);
    expected = best + 1;
  }

  const double milliseconds = 1e3 * to_seconds(tolerance);
  const auto alone = std::ranges::count_if(partners, [](const auto& partner) { return !partner; });
  if (alone == std::ssize(partners)) {
    throw InputError(
        "no two images are within {:g} ms of each other: {}, and {}; stamp both by one clock, or use --mode "
        "mono",
        milliseconds, describe(first), describe(second));
  }
  if (alone > 0) {
    notes.add(fmt::format("images of {} with none of {} within {:g} ms, which are tracked alone: {} of {}",
                          first.name, second.name, milliseconds, alone, partners.size()));
  }
  return partners;
}

}  // namespace cairn
