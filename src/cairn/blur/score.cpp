#include "cairn/blur/score.h"

#include <algorithm>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"

namespace cairn {
namespace {

constexpr int kBlocks = Blocks::RowsAtCompileTime;
constexpr int kLeastSide = 4 * kBlocks;
constexpr float kNoiseVariance = 4;

constexpr double kDetectedPixels = 160 * 120;
constexpr int kDetectorBorder = 28;  // AKAZE looks no nearer to an edge.
constexpr float kFaintestPoint = 1e-4F;

constexpr std::size_t kRecentFrames = 60;
constexpr float kBlurredBelow = 0.75F;  // Shares of a sharp frame's score.
constexpr float kSuspectBelow = 0.8F;
constexpr int kSharpWeightsLife = 20;  // Frames.
constexpr int kSuspectWeightsLife = 5;

bool too_small(const GreyImage& image) { return std::min(image.width, image.height) < kLeastSide; }

float weighted(const Blocks& sharpness, const Blocks& weights) {
  return (sharpness * weights).sum() / std::max(weights.sum(), 1.F);
}

// The score that one in five of the recent frames reached.
float sharp_level(const std::deque<float>& recent) {
  if (recent.empty()) return 0;
  std::vector<float> scores(recent.begin(), recent.end());
  const auto level = scores.begin() + std::ssize(scores) * 4 / 5;
  std::ranges::nth_element(scores, level);
  return *level;
}

}  // namespace

Blocks block_sharpness(const GreyImage& image) {
  if (too_small(image)) return Blocks::Zero();
  const int width = (image.width - 4) / kBlocks;
  const int height = (image.height - 2) / kBlocks;
  Image<float> grey(image.width, image.height);
  as_mat(image).convertTo(as_mat(grey), CV_32F);
  const auto row = [&](int x, int y) {
    return Eigen::Map<const Eigen::ArrayXf>(grey.row(y) + 2 + x, Eigen::Index{kBlocks} * width);
  };
  constexpr std::array<std::array<int, 2>, 4> kSteps{{{1, 0}, {0, 1}, {1, 1}, {-1, 1}}};

  Blocks sharpness;
  Eigen::Array<float, Eigen::Dynamic, 6> sums(kBlocks * width, 6);  // For each column of pixels.
  for (int block_y = 0; block_y < kBlocks; ++block_y) {
    sums.setZero();
    for (int y = block_y * height; y < (block_y + 1) * height; y += 2) {
      // Vollath's measure is the autocorrelation at one step less that at two. White noise is in neither.
      for (int i = 0; i < 4; ++i) {
        const auto [dx, dy] = kSteps[i];
        sums.col(i) +=
            (row(0, y) - row(2 * dx, y + 2 * dy)).square() - (row(0, y) - row(dx, y + dy)).square();
      }
      sums.col(4) += row(0, y);
      sums.col(5) += row(0, y).square();
    }
    const int count = width * ((height + 1) / 2);
    for (Eigen::Index block_x = 0; block_x < kBlocks; ++block_x) {
      const Eigen::Array<float, 1, 6> means =
          sums.middleRows(block_x * width, width).colwise().sum() / static_cast<float>(count);
      // A smear spares most directions, so the harmonic mean lets the worst one decide.
      const float vollath = 1 / (means.head<4>() / 2).max(0.01F).inverse().mean();
      const float variance = std::max(means[5] - means[4] * means[4], 0.F);
      sharpness(block_y, block_x) = 100 * std::sqrt(vollath / (variance + kNoiseVariance));
    }
  }
  return sharpness;
}

Blocks block_weights(const GreyImage& image) {
  if (too_small(image)) return Blocks::Zero();
  const double scale = std::min(std::sqrt(kDetectedPixels / static_cast<double>(image.pixels.size())), 1.0);
  cv::Mat small;
  cv::Mat padded;
  cv::resize(as_mat(image), small, {}, scale, scale, cv::INTER_AREA);
  cv::copyMakeBorder(small, padded, kDetectorBorder, kDetectorBorder, kDetectorBorder, kDetectorBorder,
                     cv::BORDER_REPLICATE);
  std::vector<cv::KeyPoint> points;
  cv::AKAZE::create(cv::AKAZE::DESCRIPTOR_MLDB_UPRIGHT, 0, 3, kFaintestPoint, 1, 2)->detect(padded, points);
  const auto block = [](float at, int side) {
    return std::clamp((static_cast<int>(at) - kDetectorBorder) * kBlocks / side, 0, kBlocks - 1);
  };
  Blocks counts = Blocks::Zero();
  for (const cv::KeyPoint& point : points)
    ++counts(block(point.pt.y, small.rows), block(point.pt.x, small.cols));
  return (counts / 2).ceil();
}

BlurLog BlurGauge::judge(const GreyImage& half) {
  const Blocks sharpness = block_sharpness(half);
  const float level = sharp_level(recent_);
  // A fall may only mean that the texture has moved to other blocks.
  const bool suspect = weighted(sharpness, weights_) < kSuspectBelow * level;
  if (--weights_left_ <= 0 || (suspect && !suspect_)) {
    weights_ = block_weights(half);
    suspect_ = weighted(sharpness, weights_) <= kSuspectBelow * level;
    weights_left_ = suspect_ ? kSuspectWeightsLife : kSharpWeightsLife;
  }
  const float score = weighted(sharpness, weights_);
  if (score == 0) return {};
  recent_.push_back(score);
  if (recent_.size() > kRecentFrames) recent_.pop_front();
  return {score, kBlurredBelow * sharp_level(recent_)};
}

}  // namespace cairn
