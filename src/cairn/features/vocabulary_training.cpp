#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "cairn/core/error.h"
#include "cairn/core/random.h"
#include "cairn/features/vocabulary.h"

namespace cairn {
namespace {

constexpr std::size_t kBranches = Vocabulary::kBranches;
constexpr int kRounds = 10;
using Centres = std::span<Descriptor, kBranches>;
using Clusters = std::array<std::vector<Descriptor>, kBranches>;

// k-means++. With fewer different members than centres, the spare ones repeat the first and are never chosen.
void seed_centres(const std::vector<Descriptor>& members, Random random, Centres centres) {
  std::ranges::fill(centres, members[random.bits() % members.size()]);
  std::vector<int> distances(members.size(), 256);
  std::vector<std::uint64_t> running(members.size());
  for (std::size_t next = 1; next < kBranches; ++next) {
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
      distances[i] = std::min(distances[i], hamming(members[i], centres[next - 1]));
      running[i] = total += static_cast<std::uint64_t>(distances[i]) * distances[i];
    }
    if (total == 0) return;
    centres[next] = members[std::ranges::upper_bound(running, random.bits() % total) - running.begin()];
  }
}

// Each bit as most members have it.
Descriptor majority(const std::vector<Descriptor>& members) {
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  constexpr std::size_t kBatch = 255;  // Eight counters share a 64-bit number, a byte each.
  Descriptor result{};
  for (std::size_t part = 0; part < result.size(); ++part) {
    std::array<std::size_t, 64> ones{};
    for (std::size_t first = 0; first < members.size(); first += kBatch) {
      std::array<std::uint64_t, 8> counters{};
      for (std::size_t i = first; i < std::min(first + kBatch, members.size()); ++i) {
        for (int shift = 0; shift < 8; ++shift) counters[shift] += (members[i][part] >> shift) & kLowBits;
      }
      for (int bit = 0; bit < 64; ++bit) ones[bit] += (counters[bit % 8] >> (bit / 8 * 8)) & 0xFF;
    }
    for (int bit = 0; bit < 64; ++bit) result[part] |= std::uint64_t{2 * ones[bit] > members.size()} << bit;
  }
  return result;
}

Clusters assign(const std::vector<Descriptor>& members, Centres centres) {
  Clusters clusters;
  for (const Descriptor& member : members) clusters[Vocabulary::nearest(centres, member)].push_back(member);
  return clusters;
}

// Fills the siblings that start at `first`, and all below them.
void grow(const std::vector<Descriptor>& members, std::size_t first, std::span<Descriptor> nodes) {
  if (members.empty() || first >= nodes.size()) return;
  const Centres centres = nodes.subspan(first).first<kBranches>();
  seed_centres(members, Random(first), centres);
  Clusters clusters = assign(members, centres);
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < kBranches; ++i) {
      if (!clusters[i].empty()) centres[i] = majority(clusters[i]);
    }
    clusters = assign(members, centres);
  }
  tbb::parallel_for(std::size_t{0}, kBranches,
                    [&](std::size_t i) { grow(clusters[i], kBranches * (first + i + 1), nodes); });
}

}  // namespace

Vocabulary Vocabulary::train(std::span<const std::vector<Descriptor>> images, int levels) {
  Vocabulary vocabulary(levels);
  std::vector<Descriptor> all;
  for (const std::vector<Descriptor>& image : images) all.insert(all.end(), image.begin(), image.end());
  if (all.size() < vocabulary.size()) {
    throw InputError("{} features are too few for {} words; give more images, or fewer levels", all.size(),
                     vocabulary.size());
  }
  grow(all, 0, vocabulary.nodes_);

  std::vector<int> images_with(vocabulary.size());
  std::vector<const void*> last_image(vocabulary.size());
  for (const std::vector<Descriptor>& image : images) {
    for (const Descriptor& descriptor : image) {
      const Word word = vocabulary.word(descriptor);
      if (last_image[word] != &image) ++images_with[word];
      last_image[word] = &image;
    }
  }
  std::ranges::transform(images_with, vocabulary.weights_.begin(), [&](int count) {
    return std::log(static_cast<float>(images.size() + 2) / static_cast<float>(count + 1));
  });
  return vocabulary;
}

}  // namespace cairn
