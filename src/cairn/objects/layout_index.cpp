#include "cairn/objects/layout_index.h"

#include <array>
#include <bit>
#include <cmath>

#include "cairn/core/random.h"
#include "cairn/objects/boxes.h"

namespace cairn {
namespace {

// What a query may spend.
constexpr std::size_t kMostStrictTests = 512;
constexpr std::size_t kMostVotes = 8192;
constexpr std::size_t kMatchedByStrictRule = 4;
constexpr std::size_t kMatchedByVotes = 12;

constexpr float kOffsetCell = 0.15F;  // Of the image.

std::uint64_t chained(std::uint64_t key, std::int64_t part) { return Random(key, part).bits(); }

std::uint64_t counts_key(const Layout& layout) {
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < layout.size(); ++i) key = chained(key, layout[i].label);
  return key;
}

// In cells: the offset from one to the other, and their mean size in octaves.
using PairShape = std::array<float, 3>;

PairShape shape_of(const Box& a, const Box& b) {
  return {(centre_x(b) - centre_x(a)) / kOffsetCell, (centre_y(b) - centre_y(a)) / kOffsetCell,
          std::log2(std::max(area(a) * area(b), 1e-12F)) / 4};
}

// Each bit of `corner` picks, on one axis, the second nearest cell instead of the nearest.
std::uint64_t pair_key(const Detection& a, const Detection& b, const PairShape& shape, unsigned corner) {
  std::uint64_t key = std::uint64_t{a.label} << 16 | b.label;
  for (const float place : shape) {
    const long nearest = std::lround(place);
    const long other = nearest + (place > static_cast<float>(nearest) ? 1 : -1);
    key = key << 8 | static_cast<std::uint8_t>((corner & 1) != 0 ? other : nearest);
    corner >>= 1;
  }
  return key;
}

// The `count` keyframes with the highest scores; of equals, the earliest.
std::vector<std::uint32_t> best_of(std::vector<std::pair<float, std::uint32_t>> scored, std::size_t count) {
  const auto end = scored.begin() + static_cast<std::ptrdiff_t>(std::min(count, scored.size()));
  std::ranges::partial_sort(scored, end, {},
                            [](const auto& entry) { return std::pair(-entry.first, entry.second); });
  std::vector<std::uint32_t> best;
  for (auto entry = scored.begin(); entry != end; ++entry) best.push_back(entry->second);
  return best;
}

}  // namespace

void LayoutIndex::add(Layout layout) {
  const auto keyframe = static_cast<std::uint32_t>(layouts_.size());
  const Layout& added = layouts_.emplace_back(std::move(layout));
  if (added.size() < LayoutMatch::kFewestPairs) return;
  by_counts_[counts_key(added)].push_back(keyframe);
  for (std::size_t j = 0; j < added.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      std::vector<std::uint32_t>& list =
          by_pairs_[pair_key(added[i], added[j], shape_of(added[i].box, added[j].box), 0)];
      if (list.empty() || list.back() != keyframe) list.push_back(keyframe);
    }
  }
}

std::span<const std::uint32_t> LayoutIndex::with_same_counts(const Layout& layout) const {
  const auto found = by_counts_.find(counts_key(layout));
  return found == by_counts_.end() ? std::span<const std::uint32_t>() : found->second;
}

std::vector<std::uint32_t> LayoutIndex::by_strict_rule(const Layout& layout, const Filter& eligible) const {
  const std::span<const std::uint32_t> same = with_same_counts(layout);
  std::vector<std::pair<float, std::uint32_t>> scored;
  // Neighbours in time look alike, so a long list is sampled evenly.
  for (std::size_t i = 0; i < same.size(); i += 1 + (same.size() - 1) / kMostStrictTests) {
    if (eligible(same[i])) scored.emplace_back(strict_similarity(layouts_[same[i]], layout), same[i]);
  }
  return best_of(std::move(scored), kMatchedByStrictRule);
}

std::vector<std::uint32_t> LayoutIndex::by_votes(const Layout& layout, const Filter& eligible) const {
  std::vector<std::span<const std::uint32_t>> lists;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    for (std::size_t j = 0; j < layout.size(); ++j) {
      // Two of one class may have been in either order.
      if (i == j || layout[i].label > layout[j].label) continue;
      const PairShape shape = shape_of(layout[i].box, layout[j].box);
      for (unsigned corner = 0; corner < 1U << shape.size(); ++corner) {
        const auto found = by_pairs_.find(pair_key(layout[i], layout[j], shape, corner));
        if (found != by_pairs_.end()) lists.emplace_back(found->second);
      }
    }
  }
  // The rarest pairs say most, so they vote first and count for more.
  std::ranges::stable_sort(lists, {}, &std::span<const std::uint32_t>::size);
  std::vector<std::uint16_t> votes(layouts_.size());
  std::vector<std::uint32_t> voted;
  std::size_t left = kMostVotes;
  for (const std::span<const std::uint32_t> list : lists) {
    const auto weight = static_cast<int>(std::bit_width(layouts_.size() / list.size()));
    const std::size_t count = std::min(left, list.size());
    left -= count;
    for (const std::uint32_t keyframe : list.first(count)) {
      if (votes[keyframe] == 0) voted.push_back(keyframe);
      votes[keyframe] += weight;
    }
  }
  std::vector<std::pair<float, std::uint32_t>> scored;
  scored.reserve(voted.size());
  for (const std::uint32_t keyframe : voted) {
    if (eligible(keyframe)) scored.emplace_back(votes[keyframe], keyframe);
  }
  return best_of(std::move(scored), kMatchedByVotes);
}

std::vector<LayoutCandidate> LayoutIndex::query(const Layout& layout, const Filter& eligible) const {
  std::vector<std::uint32_t> shortlist = by_votes(layout, eligible);
  for (const std::uint32_t keyframe : by_strict_rule(layout, eligible)) {
    if (std::ranges::count(shortlist, keyframe) == 0) shortlist.push_back(keyframe);
  }
  std::vector<LayoutCandidate> candidates;
  for (const std::uint32_t keyframe : shortlist) {
    LayoutMatch match = match_layouts(layouts_[keyframe], layout);
    if (match.similarity >= kLeastSimilarity) candidates.push_back({keyframe, std::move(match)});
  }
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const LayoutCandidate& candidate) { return candidate.match.similarity; });
  return candidates;
}

}  // namespace cairn
