#include "cairn/features/extractor.h"

#include <gmock/gmock.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "cairn/core/image_mat.h"
#include "cairn/features/matching.h"
#include "cairn/features/word_index.h"
#include "refusal.h"

namespace cairn {
namespace {

// Overlapping triangles.
GreyImage clutter(int width, int height, int seed = 1) {
  GreyImage image(width, height);
  cv::Mat mat = as_mat(image);
  cv::RNG random(seed);
  for (int i = 0; i < width * height / 100; ++i) {
    const cv::Point centre(random.uniform(0, width), random.uniform(0, height));
    std::vector<cv::Point> corners(3, centre);
    for (cv::Point& corner : corners) corner += cv::Point{random.uniform(-40, 40), random.uniform(-40, 40)};
    cv::fillConvexPoly(mat, corners, random.uniform(0, 256), cv::LINE_AA);
  }
  return image;
}

GreyImage warped(const GreyImage& image, const cv::Matx23d& to_from) {
  GreyImage result(image.width, image.height);
  cv::warpAffine(as_mat(image), as_mat(result), to_from, {image.width, image.height});
  return result;
}

class Extracting : public testing::TestWithParam<const char*> {
 protected:
  std::unique_ptr<Extractor> extractor = make_extractor(GetParam());
};

TEST_P(Extracting, MatchesFollowATurnAndAZoom) {
  for (const auto& [width, height] : {std::pair{640, 480}, {1241, 376}, {501, 403}}) {
    const GreyImage image = clutter(width, height);
    const cv::Matx23d motion = cv::getRotationMatrix2D({300, 200}, 10, 1.1);
    const Features a = extractor->extract(image, 1000);
    const Features b = extractor->extract(warped(image, motion), 1000);
    const auto matches = match_descriptors(a.descriptors, b.descriptors, extractor->match_distance(), 0.8F);
    const auto right = std::ranges::count_if(matches, [&](const DescriptorMatch& match) {
      const Eigen::Vector2f& from = a.keypoints[match.a].pixel;
      const cv::Vec2d to = motion * cv::Vec3d(from.x(), from.y(), 1);
      return (b.keypoints[match.b].pixel.cast<double>() - Eigen::Vector2d(to[0], to[1])).norm() < 3;
    });
    EXPECT_GT(right, 150) << width;
    EXPECT_GT(right, matches.size() * 7 / 10) << width;
  }
}

TEST_P(Extracting, FaintTextureGetsPointsThroughout) {
  const GreyImage image = clutter(640, 480);
  as_mat(image).colRange(0, 320) *= 0.3;
  const Features features = extractor->extract(image, 500);
  EXPECT_EQ(features.keypoints.size(), 500);
  EXPECT_EQ(features.descriptors.size(), 500);
  Eigen::Array<int, 3, 4> counts = Eigen::Array<int, 3, 4>::Zero();
  for (const Keypoint& at : features.keypoints)
    ++counts(static_cast<int>(at.pixel.y()) / 160, static_cast<int>(at.pixel.x()) / 160);
  EXPECT_GE(counts.minCoeff(), 3);
}

TEST_P(Extracting, PointsLieInsideImagesOfAnySize) {
  for (const auto& [width, height] : {std::pair{0, 0}, {1, 1}, {17, 16}, {900, 33}, {35, 700}, {1283, 721}}) {
    const Features features = extractor->extract(clutter(width, height), 300);
    const Eigen::AlignedBox2f inside(Eigen::Vector2f::Zero(), Eigen::Vector2f(width - 1, height - 1));
    for (const Keypoint& keypoint : features.keypoints) EXPECT_TRUE(inside.contains(keypoint.pixel));
    EXPECT_LE(features.keypoints.size(), 300);
  }
}

TEST_P(Extracting, ABlankImageHasNoPoints) {
  EXPECT_TRUE(extractor->extract(GreyImage(640, 480), 1000).keypoints.empty());
}

TEST_P(Extracting, ThreadsGetTheSameDescriptors) {
  const GreyImage image = clutter(320, 240);
  const auto describe = [&] { return extractor->extract(image, 300).descriptors; };
  auto other = std::async(std::launch::async, describe);
  const std::vector<Descriptor> own = describe();
  EXPECT_EQ(own, other.get());
}

TEST_P(Extracting, TheShippedWordsTellPlacesApart) {
  WordIndex index(shipped_vocabulary(GetParam()));
  for (int place = 1; place <= 6; ++place)
    index.add(place, extractor->extract(clutter(320, 240, place), 500).descriptors);
  for (int place = 1; place <= 6; ++place) {
    const GreyImage again = warped(clutter(320, 240, place), cv::getRotationMatrix2D({100, 100}, 5, 1.05));
    EXPECT_EQ(index.query(extractor->extract(again, 500).descriptors).at(0).keyframe, place);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Extracting, testing::Values("orb", "gcn", "gcn-full"));

TEST(Extractor, AnUnknownNameIsRefused) {
  EXPECT_THAT(refusal([] { make_extractor("sift"); }), testing::HasSubstr("'sift'"));
}

}  // namespace
}  // namespace cairn
