#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"
#include "cairn/core/random.h"
#include "cairn/features/fast.h"
#include "cairn/features/gcn_kernels.h"
#include "cairn/features/spread.h"

namespace cairn {
namespace {

using testing::ElementsAre;
using Places = std::vector<std::array<float, 3>>;

Places places(const std::vector<Keypoint>& keypoints) {
  Places all;
  for (const Keypoint& at : keypoints) all.push_back({at.pixel.x(), at.pixel.y(), at.strength});
  return all;
}

template <typename Check>
void with_each_instruction_set(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FastCorners, AreOpenCvs) {
  Random random(1);
  for (const int width : {9, 70, 131}) {
    GreyImage image(width, 40);
    for (std::uint8_t& pixel : image.pixels) pixel = static_cast<std::uint8_t>(random.bits());
    std::vector<cv::KeyPoint> corners;
    cv::FAST(as_mat(image), corners, 8);
    Places expected;
    for (const cv::KeyPoint& corner : corners)
      expected.push_back({corner.pt.x, corner.pt.y, corner.response});
    ASSERT_FALSE(expected.empty());
    with_each_instruction_set([&] { EXPECT_EQ(places(fast_corners(image, 3, 8)), expected); });
  }
}

TEST(Peaks, AreTheMaximaOfTheirThreeByThree) {
  cv::Mat_<float> score(32, 48);
  cv::RNG(1).fill(score, cv::RNG::UNIFORM, -1, 1);
  cv::Mat_<float> highest;
  cv::dilate(score, highest, cv::Mat::ones(3, 3, CV_8U));
  std::vector<Keypoint> expected;
  for (int y = 3; y < 30 - 3; ++y) {
    for (int x = 3; x < 43 - 3; ++x) {
      if (score(y, x) == highest(y, x) && score(y, x) > 0.9F) expected.push_back({{x, y}, 1, score(y, x)});
    }
  }
  const Tensor tensor{{1, 32, 48}, {score[0], score.total()}};
  with_each_instruction_set(
      [&] { EXPECT_EQ(places(find_peaks(tensor, 43, 30, 3, 0.9F)), places(expected)); });
}

TEST(Peaks, APlateauGivesOne) {
  cv::Mat_<float> score(16, 16, 0.F);
  score(cv::Rect(6, 7, 2, 2)) = 1;
  EXPECT_EQ(places(find_peaks({{1, 16, 16}, {score[0], score.total()}}, 16, 16, 2, -1)), (Places{{6, 7, 1}}));
}

TEST(Signs, FlipWhereTheInterpolationCrossesZero) {
  // From the left cell to the right one, channel c crosses zero at (c + 0.5) / 256. The lower row is all
  // negative.
  std::vector<float> values(std::size_t{4} * 256, -1e4);
  for (int c = 0; c < 256; ++c) {
    values[c] = -0.5F - static_cast<float>(c);
    values[256 + c] = values[c] + 256;
  }
  const Tensor field{{256, 2, 2}, values};
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  with_each_instruction_set([&] {
    EXPECT_THAT(sample_signs(field, 67.F / 256, 0), ElementsAre(kAll, 7, 0, 0));
    EXPECT_THAT(sample_signs(field, 5, -5), ElementsAre(kAll, kAll, kAll, kAll));
    EXPECT_THAT(sample_signs(field, 1, 0.5F), ElementsAre(0, 0, 0, 0));
  });
}

TEST(Spread, TakesEachCellsBestBeforeAnySecond) {
  // Six points make cells of 71 pixels.
  const std::vector<Keypoint> all{{{1, 1}, 1, 5},   {{2, 1}, 1, 9},   {{3, 1}, 1, 7},   {{4, 1}, 1, 7},
                                  {{90, 1}, 1, -3}, {{91, 1}, 1, -2}, {{92, 1}, 1, -1}, {{1, 90}, 1, -50}};
  EXPECT_EQ(places(spread(all, 100, 100, 6)),
            (Places{{2, 1, 9}, {3, 1, 7}, {4, 1, 7}, {91, 1, -2}, {92, 1, -1}, {1, 90, -50}}));
  EXPECT_TRUE(spread(all, 100, 100, 0).empty());
}

TEST(Strongest, FavoursFaintTextureOverBoldButNotNoise) {
  // Three squares of 64 points each, far apart: bold, with a third of that contrast, and noise.
  std::vector<Keypoint> all;
  for (const auto& [left, strength] : {std::pair(0.F, 90.F), {200.F, 10.F}, {400.F, 0.001F}}) {
    for (int i = 0; i < 64; ++i) {
      const Eigen::Vector2f offset = 8 * Eigen::Array2i(i % 8, i / 8).cast<float>();
      all.push_back({offset + Eigen::Vector2f(left, 0), 1, strength * (i * 37 % 64 < 16 ? 4 : 1)});
    }
  }
  std::array<int, 3> counts{};
  for (const Keypoint& keypoint : strongest(all, 464, 64, 64))
    ++counts.at(static_cast<int>(keypoint.pixel.x()) / 200);
  EXPECT_GE(counts[1], 16);
  EXPECT_EQ(counts[0] + counts[1], 64);
}

}  // namespace
}  // namespace cairn
