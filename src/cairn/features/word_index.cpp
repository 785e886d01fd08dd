#include "cairn/features/word_index.h"

#include <algorithm>

namespace cairn {

WordIndex::Bag WordIndex::bag(std::span<const Descriptor> descriptors) const {
  std::vector<Word> words;
  words.reserve(descriptors.size());
  for (const Descriptor& descriptor : descriptors) words.push_back(vocabulary_->word(descriptor));
  std::ranges::sort(words);

  Bag shares;
  float total = 0;
  for (const Word word : words) {
    if (shares.empty() || shares.back().first != word) shares.emplace_back(word, 0.F);
    shares.back().second += vocabulary_->weight(word);
    total += vocabulary_->weight(word);
  }
  for (auto& [word, share] : shares) share /= total;
  return shares;
}

void WordIndex::add_bag(KeyframeId keyframe, const Bag& words) {
  const auto entry = static_cast<std::uint32_t>(keyframes_.size());
  keyframes_.push_back(keyframe);
  for (const auto& [word, share] : words) postings_[word].push_back({entry, share});
}

std::vector<WordScore> WordIndex::query_bag(const Bag& words) const {
  std::vector<WordScore> scores;
  scores.reserve(keyframes_.size());
  for (const KeyframeId keyframe : keyframes_) scores.push_back({keyframe, 0});
  for (const auto& [word, share] : words) {
    for (const Posting& posting : postings_[word])
      scores[posting.entry].score += std::min(share, posting.share);
  }
  std::erase_if(scores, [](const WordScore& scored) { return scored.score == 0; });
  std::ranges::stable_sort(scores, std::greater{}, &WordScore::score);
  return scores;
}

}  // namespace cairn
