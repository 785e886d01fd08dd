#include "cairn/features/orb.h"

#include <cstring>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"
#include "cairn/features/fast.h"
#include "cairn/features/spread.h"

namespace cairn {
namespace {

constexpr int kLevels = 5;
constexpr float kLevelStep = 1.35F;
constexpr int kRadius = 15;  // Of a descriptor's patch.
constexpr int kMargin = kRadius + 1;
constexpr int kFaintestCorner = 8;  // Grey levels.

// Degrees from x to the patch's centre of brightness.
float orientation(const GreyImage& image, int x, int y) {
  static constexpr std::array<int, kRadius + 1> kHalfWidth = {15, 15, 15, 15, 14, 14, 14, 13,
                                                              13, 12, 11, 10, 9,  8,  6,  3};
  int moment_x = 0;
  int moment_y = 0;
  for (int dy = -kRadius; dy <= kRadius; ++dy) {
    const std::uint8_t* row = image.row(y + dy) + x;
    int sum = row[0];
    for (int dx = 1; dx <= kHalfWidth[std::abs(dy)]; ++dx) {
      sum += row[dx] + row[-dx];
      moment_x += dx * (row[dx] - row[-dx]);
    }
    moment_y += dy * sum;
  }
  return cv::fastAtan2(static_cast<float>(moment_y), static_cast<float>(moment_x));
}

// Adds the features of one level, which has `scale` full pixels to each of its own.
void extract_level(const GreyImage& level, float scale, int count, Features& features) {
  std::vector<cv::KeyPoint> corners;
  for (const Keypoint& keypoint :
       spread(fast_corners(level, kMargin, kFaintestCorner), level.width, level.height, count)) {
    const Eigen::Vector2i at = keypoint.pixel.cast<int>();
    corners.emplace_back(keypoint.pixel.x(), keypoint.pixel.y(), 2 * kRadius + 1,
                         orientation(level, at.x(), at.y()), keypoint.strength);
  }
  if (corners.empty()) return;
  cv::Mat bits;
  cv::ORB::create(count, kLevelStep, 1, kMargin)->compute(as_mat(level), corners, bits);
  for (int i = 0; i < bits.rows; ++i) {
    const Eigen::Array2f pixel = (Eigen::Array2f(corners[i].pt.x, corners[i].pt.y) + 0.5F) * scale - 0.5F;
    features.keypoints.push_back({pixel.matrix(), scale, corners[i].response});
    std::memcpy(features.descriptors.emplace_back().data(), bits.ptr(i), sizeof(Descriptor));
  }
}

}  // namespace

Features OrbExtractor::extract(const GreyImage& image, int count) const {
  std::vector<GreyImage> levels{image};
  const auto side = [&] { return std::min(levels.back().width, levels.back().height); };
  if (side() <= 2 * kMargin) return {};
  while (levels.size() < kLevels && side() > 4 * kMargin) {
    constexpr double kShrink = 1 / kLevelStep;
    GreyImage smaller(cvRound(levels.back().width * kShrink), cvRound(levels.back().height * kShrink));
    cv::resize(as_mat(levels.back()), as_mat(smaller), {}, kShrink, kShrink);
    levels.push_back(std::move(smaller));
  }

  // Each level's share follows its width. What a coarse level cannot fill goes to the finer ones.
  int widths = 0;
  for (const GreyImage& level : levels) widths += level.width;
  Features features;
  for (int i = static_cast<int>(levels.size()) - 1; i >= 0; --i) {
    const int share = (count - static_cast<int>(features.keypoints.size())) * levels[i].width / widths;
    extract_level(levels[i], std::pow(kLevelStep, static_cast<float>(i)), share, features);
    widths -= levels[i].width;
  }
  return features;
}

}  // namespace cairn
