#include "cairn/features/spread.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>

namespace cairn {
namespace {

constexpr int kPerCell = 3;

constexpr int kTextureCell = 8;        // Pixels.
constexpr double kTextureReach = 4;    // Cells.
constexpr double kLeastTexture = 0.2;  // Of the image's mean, so that noise on a plain wall stays weak.
constexpr double kEvenness = 0.7;      // With 1, faint and bold texture get as many points.

// One number that is larger for the stronger keypoint, and of equals for the earlier. Never 0.
using Rank = std::uint64_t;

Rank rank_of(float strength, std::uint32_t index) {
  const auto bits = std::bit_cast<std::uint32_t>(strength);
  const std::uint32_t rising = std::signbit(strength) ? ~bits : bits | 1U << 31;
  return Rank{rising} << 32 | ~index;
}

std::uint32_t index_of(Rank rank) { return ~static_cast<std::uint32_t>(rank); }

// Selecting this way has no branch to mispredict, which makes it several times faster than sorting.
Rank best_below(std::span<const Rank> ranks, Rank limit) {
  Rank least_gap = limit - 1;
  for (const Rank rank : ranks)
    least_gap = std::min(least_gap, limit - 1 - rank);  // Higher ranks wrap around.
  return limit - 1 - least_gap;
}

// Square cells over an image.
class Cells {
 public:
  Cells(int width, int height, float count)
      : per_pixel_(std::sqrt(count / static_cast<float>(width * height))),
        columns_(static_cast<int>(static_cast<float>(width) * per_pixel_) + 1),
        rows_(static_cast<int>(static_cast<float>(height) * per_pixel_) + 1) {}

  [[nodiscard]] int size() const { return columns_ * rows_; }
  [[nodiscard]] int of(const Keypoint& keypoint) const {
    return static_cast<int>(keypoint.pixel.y() * per_pixel_) * columns_ +
           static_cast<int>(keypoint.pixel.x() * per_pixel_);
  }

 private:
  float per_pixel_;
  int columns_;
  int rows_;
};

std::vector<Keypoint> kept_in_order(std::vector<Keypoint> keypoints, std::span<const Rank> chosen) {
  std::vector<std::uint8_t> keep(keypoints.size());
  for (const Rank rank : chosen) keep[index_of(rank)] = 1;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < keypoints.size(); kept += keep[i++]) keypoints[kept] = keypoints[i];
  keypoints.resize(kept);
  return keypoints;
}

}  // namespace

std::vector<Keypoint> spread(std::vector<Keypoint> keypoints, int width, int height, int count) {
  if (std::ssize(keypoints) <= count) return keypoints;
  if (count <= 0) return {};
  const Cells cells(width, height, static_cast<float>(count) / kPerCell);
  std::vector<int> starts(cells.size() + 1);
  for (const Keypoint& keypoint : keypoints) ++starts[cells.of(keypoint)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Rank> ranks(keypoints.size());
  for (std::uint32_t i = 0; i < keypoints.size(); ++i)
    ranks[--starts[cells.of(keypoints[i])]] = rank_of(keypoints[i].strength, i);

  std::vector<Rank> last_taken(starts.size() - 1, ~Rank{0});
  std::vector<Rank> chosen;
  std::vector<Rank> round;
  for (int depth = 0; std::ssize(chosen) < count; ++depth) {
    round.clear();
    for (std::size_t cell = 0; cell < last_taken.size(); ++cell) {
      if (starts[cell] + depth >= starts[cell + 1]) continue;
      last_taken[cell] =
          best_below({ranks.data() + starts[cell], ranks.data() + starts[cell + 1]}, last_taken[cell]);
      round.push_back(last_taken[cell]);
    }
    const auto end = round.begin() + std::min(std::ssize(round), count - std::ssize(chosen));
    std::ranges::nth_element(round, end, std::greater{});
    chosen.insert(chosen.end(), round.begin(), end);
  }
  return kept_in_order(std::move(keypoints), chosen);
}

std::vector<Keypoint> strongest(std::vector<Keypoint> keypoints, int width, int height, int count) {
  if (std::ssize(keypoints) <= count) return keypoints;
  if (count <= 0) return {};
  cv::Mat1f texture(height / kTextureCell + 1, width / kTextureCell + 1, 0.F);
  const auto around = [&](const Keypoint& keypoint) -> float& {
    const Eigen::Array2i cell = keypoint.pixel.array().cast<int>() / kTextureCell;
    return texture(cell.y(), cell.x());
  };
  for (const Keypoint& keypoint : keypoints) around(keypoint) += std::sqrt(keypoint.strength);
  cv::GaussianBlur(texture, texture, {}, kTextureReach);
  cv::pow(texture + kLeastTexture * cv::mean(texture)[0], 2 * kEvenness, texture);
  std::vector<Rank> ranks(keypoints.size());
  for (std::uint32_t i = 0; i < keypoints.size(); ++i)
    ranks[i] = rank_of(keypoints[i].strength / around(keypoints[i]), i);
  const auto cut = ranks.begin() + count;
  std::ranges::nth_element(ranks, cut, std::greater{});
  return kept_in_order(std::move(keypoints), {ranks.begin(), cut});
}

}  // namespace cairn
