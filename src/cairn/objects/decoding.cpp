#include "cairn/objects/decoding.h"

#include <cmath>

#include "cairn/core/error.h"
#include "cairn/core/text.h"
#include "cairn/objects/boxes.h"

namespace cairn {
namespace {

void require_metadata(bool holds, std::string_view key, std::string_view what) {
  if (holds) return;
  throw InputError(
      "not a detector, as its metadata '{}' must be {}; write one with 'python -m training convert'", key,
      what);
}

// Empty if any word is no finite number.
std::vector<float> numbers_in(std::string_view text) {
  std::vector<float> numbers;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    numbers.push_back(parse_number<float>(word).value_or(NAN));
    if (!std::isfinite(numbers.back())) return {};
  }
  return numbers;
}

}  // namespace

std::vector<float> metadata_numbers(const Network& network, const std::string& key, std::size_t count) {
  std::vector<float> numbers = numbers_in(network.metadata(key));
  require_metadata(numbers.size() == count, key, count == 1 ? "a number" : fmt::format("{} numbers", count));
  return numbers;
}

Decoding::Decoding(const Network& network)
    : variances_(metadata_numbers(network, "variances", 4)),
      suppression_(metadata_numbers(network, "suppression", 1)[0]),
      softmax_(network.metadata("scores") == "softmax") {
  require_metadata(softmax_ || network.metadata("scores") == "sigmoid", "scores", "softmax or sigmoid");
  const std::string names = network.metadata("classes");
  for (std::string_view rest = names; !rest.empty(); ++logit_count_) {
    const std::string_view name = take_line(rest);
    require_metadata(name.size() <= 64 && logit_count_ < static_cast<int>(kMostClasses), "classes",
                     "at most 4096 lines of at most 64 bytes");
    if (name.empty()) continue;
    classes_.push_back(lower_case(name));
    columns_.push_back(logit_count_);
  }
  require_metadata(!classes_.empty() && (!softmax_ || columns_[0] > 0), "classes",
                   "a name on each line, after an empty line for a softmax's background");

  const std::string boxes = network.metadata("default_boxes");
  std::string_view rest = boxes;
  do {
    const std::vector<float> numbers = numbers_in(take_line(rest));
    require_metadata(numbers.size() >= 4 && numbers.size() % 2 == 0 && std::ranges::min(numbers) > 0,
                     "default_boxes", "a line for each level, of two steps and then widths and heights");
    levels_.push_back({{numbers[0], numbers[1]}, {}});
    for (std::size_t i = 2; i < numbers.size(); i += 2)
      levels_.back().sizes.push_back({numbers[i], numbers[i + 1]});
  } while (!rest.empty());
}

std::vector<Detection> Decoding::decode(const Network::Outputs& outputs) const {
  require_metadata(outputs.size() == 2 * levels_.size(), "default_boxes", "a line for each two outputs");
  std::vector<Detection> found;
  for (std::size_t i = 0; i < levels_.size(); ++i)
    gather(levels_[i], outputs[2 * i], outputs[2 * i + 1], found);
  return suppress(std::move(found), suppression_, kMostDetections);
}

// A default box offers only its best class.
void Decoding::gather(const Level& level, const Tensor& offsets, const Tensor& logits,
                      std::vector<Detection>& found) const {
  const auto [channels, rows, columns] = offsets.shape;
  const int count = static_cast<int>(level.sizes.size());
  require_metadata(channels == 4 * count, "default_boxes", "a box for each four channels of offsets");
  require_metadata(logits.shape == TensorShape{count * logit_count_, rows, columns}, "classes",
                   "a line for each of a box's logits");
  const float least_lead = std::log(kLeastScore / (1 - kLeastScore));
  for (std::ptrdiff_t box = 0; box < std::ssize(offsets.values) / 4; ++box) {
    const std::span<const float> own = logits.values.subspan(box * logit_count_, logit_count_);
    std::size_t label = 0;
    float best = -INFINITY;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (own[columns_[i]] > best) best = own[columns_[label = i]];
    }
    // The odds against the background alone rule out nearly every box, with no exponential.
    if (!(best - (softmax_ ? own[0] : 0) >= least_lead)) continue;
    float total = softmax_ ? 0 : 1 + std::exp(-best);
    if (softmax_) {
      for (const float logit : own) total += std::exp(logit - best);
    }

    const float* offset = &offsets.values[4 * box];
    const auto [wide, high] = level.sizes[box % count];
    const std::ptrdiff_t column = box / count % columns;
    const std::ptrdiff_t row = box / count / columns;
    const float x = (static_cast<float>(column) + 0.5F) * level.step[0] + offset[0] * variances_[0] * wide;
    const float y = (static_cast<float>(row) + 0.5F) * level.step[1] + offset[1] * variances_[1] * high;
    const float across = wide * std::exp(offset[2] * variances_[2]) / 2;
    const float down = high * std::exp(offset[3] * variances_[3]) / 2;
    const Box place = intersection({x - across, y - down, x + across, y + down}, kWholeImage);
    if (1 / total >= kLeastScore && area(place) > 0)
      found.push_back({static_cast<std::uint16_t>(label), 1 / total, place});
  }
}

std::vector<Detection> suppress(std::vector<Detection> found, float limit, std::size_t most) {
  std::ranges::stable_sort(found, std::greater{}, &Detection::score);
  std::vector<Detection> kept;
  for (const Detection& next : found) {
    if (kept.size() == most) break;
    const auto hides = [&](const Detection& better) {
      return better.label == next.label && overlap(better.box, next.box) > limit;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(next);
  }
  return kept;
}

}  // namespace cairn
