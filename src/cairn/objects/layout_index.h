#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "cairn/objects/layout.h"

namespace cairn {

struct LayoutCandidate {
  std::uint32_t keyframe = 0;
  LayoutMatch match;  ///< From that keyframe's image to the query's.
};

/// Finds the keyframes whose objects lie as an image's do. A query's work is bounded, however many there are.
class LayoutIndex {
 public:
  static constexpr float kLeastSimilarity = 0.6F;

  using Filter = std::function<bool(std::uint32_t keyframe)>;

  /// Keyframes are numbered from 0, in the order of these calls.
  void add(Layout layout);

  /// Whether no keyframe has enough objects to be found.
  [[nodiscard]] bool empty() const { return by_counts_.empty(); }

  /// The paper's two prefilters in one look-up: the keyframes with the same count of each class, in order.
  [[nodiscard]] std::span<const std::uint32_t> with_same_counts(const Layout& layout) const;

  /// Of the keyframes that are `eligible`, some that match well, the best first.
  [[nodiscard]] std::vector<LayoutCandidate> query(const Layout& layout, const Filter& eligible) const;

 private:
  using Table = std::unordered_map<std::uint64_t, std::vector<std::uint32_t>>;

  [[nodiscard]] std::vector<std::uint32_t> by_strict_rule(const Layout& layout, const Filter& eligible) const;
  [[nodiscard]] std::vector<std::uint32_t> by_votes(const Layout& layout, const Filter& eligible) const;

  std::vector<Layout> layouts_;
  Table by_counts_;
  Table by_pairs_;  ///< Two objects' classes, sizes and offset, which neither a shift nor a third object
                    ///< alters.
};

}  // namespace cairn
