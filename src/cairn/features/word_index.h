#pragma once

#include <span>
#include <utility>
#include <vector>

#include "cairn/core/pose_edge.h"
#include "cairn/features/vocabulary.h"

namespace cairn {

struct WordScore {
  KeyframeId keyframe = 0;
  float score =
      0;  ///< The share of their tf-idf weight that two images have in common: 1 for the same words.

  bool operator==(const WordScore&) const = default;
};

/// Finds the keyframes that look like an image, through an inverted index of their words.
class WordIndex {
 public:
  /// `vocabulary` must outlive the index and its copies.
  explicit WordIndex(const Vocabulary& vocabulary) : vocabulary_(&vocabulary), postings_(vocabulary.size()) {}

  /// Each word of an image once, with its share of the image's weight.
  using Bag = std::vector<std::pair<Word, float>>;
  [[nodiscard]] Bag bag(std::span<const Descriptor> descriptors) const;

  /// Ids rise from call to call, and may skip.
  void add_bag(KeyframeId keyframe, const Bag& words);
  void add(KeyframeId keyframe, std::span<const Descriptor> descriptors) {
    add_bag(keyframe, bag(descriptors));
  }

  /// Every keyframe that shares a word, best first; of equals, the earliest.
  [[nodiscard]] std::vector<WordScore> query_bag(const Bag& words) const;
  [[nodiscard]] std::vector<WordScore> query(std::span<const Descriptor> descriptors) const {
    return query_bag(bag(descriptors));
  }

 private:
  struct Posting {
    std::uint32_t entry;  ///< In `keyframes_`.
    float share;
  };

  const Vocabulary* vocabulary_;
  std::vector<KeyframeId> keyframes_;
  std::vector<std::vector<Posting>> postings_;  ///< By word.
};

}  // namespace cairn
