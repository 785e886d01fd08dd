#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cairn/core/descriptor.h"

namespace cairn {

using Word = std::uint32_t;

/// A full tree of descriptors, whose leaves are the words.
class Vocabulary {
 public:
  static constexpr std::size_t kBranches = 32;
  static constexpr int kMaxLevels = 4;

  /// Clusters the descriptors of `images` into kBranches ^ `levels` words, by k-majority.
  static Vocabulary train(std::span<const std::vector<Descriptor>> images, int levels);

  /// Reads what `bytes()` wrote. Throws InputError for anything else.
  static Vocabulary parse(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  [[nodiscard]] std::size_t size() const { return weights_.size(); }
  [[nodiscard]] Word word(const Descriptor& descriptor) const;

  /// The word's inverse document frequency: positive, and larger for words that fewer training images had.
  [[nodiscard]] float weight(Word word) const { return weights_[word]; }

  /// The index of the first of the `centres` that is nearest.
  static std::size_t nearest(std::span<const Descriptor, kBranches> centres, const Descriptor& descriptor);

 private:
  explicit Vocabulary(int levels);

  std::vector<Descriptor>
      nodes_;  ///< Level by level, without the root: i's children start at kBranches (i + 1).
  std::vector<float> weights_;
};

/// The vocabulary inside the program for a value of the option `features`. Throws InputError for any other.
const Vocabulary& shipped_vocabulary(std::string_view features);

}  // namespace cairn
