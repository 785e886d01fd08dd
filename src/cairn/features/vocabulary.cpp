#include "cairn/features/vocabulary.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "cairn/core/error.h"
#include "cairn/nn/shipped.h"

namespace cairn {
namespace {

// Then one byte for the levels, the nodes, and the weights.
constexpr std::string_view kSignature = "cairn words 1\n";
static_assert(std::endian::native == std::endian::little);

}  // namespace

Vocabulary::Vocabulary(int levels) {
  if (levels < 1 || levels > kMaxLevels) {
    throw InputError("a vocabulary has 1 to {} levels, not {}", kMaxLevels, levels);
  }
  std::size_t words = 1;
  std::size_t nodes = 0;
  for (int level = 0; level < levels; ++level) nodes += words *= kBranches;
  nodes_.resize(nodes);
  weights_.resize(words);
}

Vocabulary Vocabulary::parse(std::string_view bytes) {
  if (!bytes.starts_with(kSignature) || bytes.size() == kSignature.size()) {
    throw InputError("this is not a vocabulary; make one with 'cairn vocabulary'");
  }
  Vocabulary vocabulary(static_cast<std::uint8_t>(bytes[kSignature.size()]));
  bytes.remove_prefix(kSignature.size() + 1);
  const std::span nodes = std::as_writable_bytes(std::span(vocabulary.nodes_));
  const std::span weights = std::as_writable_bytes(std::span(vocabulary.weights_));
  if (bytes.size() != nodes.size() + weights.size()) {
    throw InputError("the vocabulary has the wrong length; make it again with 'cairn vocabulary'");
  }
  std::memcpy(nodes.data(), bytes.data(), nodes.size());
  std::memcpy(weights.data(), bytes.data() + nodes.size(), weights.size());
  return vocabulary;
}

std::string Vocabulary::bytes() const {
  std::string bytes(kSignature);
  bytes += static_cast<char>(std::countr_zero(size()) / std::countr_zero(kBranches));
  bytes.append(reinterpret_cast<const char*>(nodes_.data()), std::span(nodes_).size_bytes());
  bytes.append(reinterpret_cast<const char*>(weights_.data()), std::span(weights_).size_bytes());
  return bytes;
}

std::size_t Vocabulary::nearest(std::span<const Descriptor, kBranches> centres,
                                const Descriptor& descriptor) {
  std::size_t least = SIZE_MAX;  // Distance and index in one number, so that the loop does not branch.
  for (std::size_t i = 0; i < kBranches; ++i) {
    least = std::min(least, hamming(centres[i], descriptor) * kBranches + i);
  }
  return least % kBranches;
}

Word Vocabulary::word(const Descriptor& descriptor) const {
  std::size_t node = 0;
  for (std::size_t first = 0; first < nodes_.size(); first = kBranches * (node + 1)) {
    node = first + nearest(std::span(nodes_).subspan(first).first<kBranches>(), descriptor);
  }
  return static_cast<Word>(node - (nodes_.size() - size()));
}

const Vocabulary& shipped_vocabulary(std::string_view features) {
  static std::mutex mutex;
  static std::map<std::string, Vocabulary> parsed;
  const std::string name = std::string(features) + ".words";
  const std::scoped_lock lock(mutex);
  if (!parsed.contains(name)) parsed.emplace(name, Vocabulary::parse(shipped_file(name)));
  return parsed.at(name);
}

}  // namespace cairn
