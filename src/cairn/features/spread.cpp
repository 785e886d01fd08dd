#include "cairn/features/spread.h"

#include <algorithm>
#include <cmath>

namespace cairn {
namespace {

constexpr int kPerCell = 3;

}  // namespace

std::vector<Keypoint> spread(std::vector<Keypoint> keypoints, int width, int height, int count) {
  if (std::ssize(keypoints) <= count) return keypoints;
  const float per_pixel =
      std::sqrt(static_cast<float>(count) / static_cast<float>(kPerCell * width * height));
  const auto cell = [&](float coordinate) { return static_cast<std::size_t>(coordinate * per_pixel); };
  const std::size_t columns = cell(static_cast<float>(width)) + 1;
  std::vector<std::size_t> taken(columns * (cell(static_cast<float>(height)) + 1));

  std::ranges::stable_sort(keypoints, std::greater{}, &Keypoint::strength);
  std::vector<std::vector<Keypoint>> rounds;
  for (const Keypoint& keypoint : keypoints) {
    const std::size_t round = taken[cell(keypoint.pixel.y()) * columns + cell(keypoint.pixel.x())]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(keypoint);
  }
  keypoints.clear();
  for (const std::vector<Keypoint>& round : rounds) {
    keypoints.insert(keypoints.end(), round.begin(),
                     round.begin() + std::min(std::ssize(round), count - std::ssize(keypoints)));
  }
  return keypoints;
}

}  // namespace cairn
