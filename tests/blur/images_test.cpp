#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "cairn/blur/restorer.h"
#include "cairn/blur/score.h"
#include "cairn/core/image_mat.h"
#include "cairn/vision/smear.h"

namespace cairn {
namespace {

GreyImage boxes(int width, int height) {
  GreyImage image(width, height);
  cv::RNG random(1);
  for (int i = 0; i < width * height / 100; ++i) {
    const cv::Rect box{random.uniform(-20, width), random.uniform(-20, height), random.uniform(6, 40),
                       random.uniform(6, 40)};
    cv::rectangle(as_mat(image), box, random.uniform(30, 220), cv::FILLED);
  }
  cv::GaussianBlur(as_mat(image), as_mat(image), {}, 0.6);
  return image;
}

// Along x, with a sensor's noise. An odd length leaves the image in its place.
GreyImage smeared(GreyImage image, int length) {
  cv::Mat noise(image.height, image.width, CV_32F);
  cv::RNG(length).fill(noise, cv::RNG::NORMAL, 0, 2);
  cv::Mat light;
  cv::multiply(as_mat(image), as_mat(image), light, 1, CV_32F);
  cv::blur(light.clone(), light, {length, 1});
  cv::sqrt(light, light);
  cv::add(light, noise, as_mat(image), cv::noArray(), CV_8U);
  return image;
}

TEST(BlurGauge, ScoresFallWithTheLengthOfTheBlur) {
  float last = 1000;
  for (const int length : {1, 3, 5, 9, 13}) {
    const float score = BlurGauge().judge(smeared(boxes(320, 240), length)).score;
    EXPECT_LT(score, 0.97 * last) << length;
    last = score;
  }
}

TEST(BlurGauge, FlagsBlurButNeitherDimLightNorAPlainWall) {
  const GreyImage scene = boxes(320, 240);
  GreyImage dim = boxes(320, 240);
  as_mat(dim) *= 0.4;
  GreyImage half_plain = boxes(320, 240);
  as_mat(half_plain).colRange(0, 220) = 128;
  GreyImage plain(320, 240);
  as_mat(plain) = 128;

  BlurGauge gauge;
  const auto blurred = [&](const GreyImage& image, int length) {
    for (int i = 0; i < 5; ++i) EXPECT_FALSE(gauge.judge(smeared(scene, 1)).blurred());
    return gauge.judge(smeared(image, length)).blurred();
  };
  EXPECT_FALSE(blurred(dim, 1));
  EXPECT_FALSE(blurred(half_plain, 1));
  EXPECT_FALSE(blurred(plain, 1));
  EXPECT_TRUE(blurred(scene, 35));
}

TEST(BlurGauge, GetsUsedToASofterScene) {
  const GreyImage sharp = boxes(160, 120);
  GreyImage soft(sharp.width, sharp.height);
  cv::GaussianBlur(as_mat(sharp), as_mat(soft), {}, 2);
  BlurGauge gauge;
  for (int i = 0; i < 60; ++i) gauge.judge(sharp);
  for (int i = 0; i < 30; ++i) EXPECT_TRUE(gauge.judge(soft).blurred());
  for (int i = 0; i < 30; ++i) gauge.judge(soft);
  EXPECT_FALSE(gauge.judge(soft).blurred());
}

TEST(BlurGauge, GivesATinyImageNoScore) { EXPECT_EQ(BlurGauge().judge(boxes(300, 9)).score, 0); }

TEST(Restorer, SharpensEveryStripOfAnImageOfAnySize) {
  const GreyImage sharp = boxes(150, 530);
  const GreyImage blurred = smeared(sharp, 9);
  const GreyImage restored = Restorer().restore({}, blurred, {});
  for (int row = 0; row < sharp.height; row += 106) {
    const auto psnr = [&](const GreyImage& image) {
      return cv::PSNR(as_mat(image).rowRange(row, row + 106), as_mat(sharp).rowRange(row, row + 106));
    };
    EXPECT_GT(psnr(restored), psnr(blurred) + 1) << row;
  }
  EXPECT_EQ(Restorer().restore(sharp, GreyImage(3, 1), {}).pixels.size(), 3);
}

// How many of 100 patches of one image are found in the other, once each has its smear.
int count_found(const Pyramid& look, const Pyramid& view, const Smears& smears) {
  int count = 0;
  for (int i = 0; i < 100; ++i) {
    const Eigen::Vector2f pixel = (Eigen::Array2i(i % 10, i / 10) * 18 + 40).cast<float>();
    const auto at =
        Patch(look, 1, pixel, smears.look)
            .align(view, pixel + Eigen::Vector2f(2, -1), Eigen::Matrix2f::Identity(), smears.view);
    count += static_cast<int>(at && (at->pixel - pixel).norm() < 0.5);
  }
  return count;
}

TEST(Patch, IsFoundMoreOftenOnceTheSharperSideIsSmearedAlike) {
  const GreyImage scene = boxes(320, 240);
  const Pyramid sharp = make_pyramid(scene);
  const Pyramid blurred = make_pyramid(smeared(scene, 15));
  const int by_patch = count_found(sharp, blurred, {.look = {15, 0}});
  EXPECT_GT(by_patch, 80);
  EXPECT_GT(by_patch, 1.3 * count_found(sharp, blurred, {}));
  const int by_image = count_found(blurred, sharp, {.view = {15, 0}});
  EXPECT_GT(by_image, 75);
  EXPECT_GT(by_image, 1.3 * count_found(blurred, sharp, {}));
}

TEST(Smears, EachGetsOnlyTheBlurThatItLacks) {
  const auto lacking = [](const Eigen::Vector2f& view, const Eigen::Vector2f& look) {
    const Smears added = Smears{view, look}.lacking();
    return Eigen::Vector4f(added.view.x(), added.view.y(), added.look.x(), added.look.y()).cwiseAbs().eval();
  };
  EXPECT_TRUE(lacking({0, 5}, {0, -3}).isApprox(Eigen::Vector4f(0, 0, 0, 4)));
  EXPECT_TRUE(lacking({0, 5}, {9, 0}).isApprox(Eigen::Vector4f(9, 0, 0, 5)));
  EXPECT_TRUE(lacking({0, 3}, {0, 5}).isApprox(Eigen::Vector4f(0, 4, 0, 0)));
  EXPECT_TRUE(lacking({0, 0}, {0, 0}).isZero());
}

}  // namespace
}  // namespace cairn
