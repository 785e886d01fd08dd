#include "cairn/objects/detector.h"

#include <gmock/gmock.h>

#include <cmath>
#include <fstream>

#include "cairn/objects/boxes.h"
#include "cairn/objects/even_light.h"
#include "refusal.h"

namespace cairn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// See make_detectors.py. An edit keeps its length, so that the file stays well formed.
std::string blob_model(std::string_view text = "", std::string_view edited = "") {
  std::ifstream file(CAIRN_TEST_FOLDER "/blobs.onnx", std::ios::binary);
  std::string onnx{std::istreambuf_iterator<char>(file), {}};
  return onnx.replace(onnx.rfind(text), text.size(), edited);
}

// Grey, with a red cell in column 2 of row 1 and a blue one in column 0 of row 3.
ColourImage blob_image(float gain = 1) {
  ColourImage image(160, 120);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const int cell = y / 30 * 4 + x / 40;
      image.row(y)[x] = cell == 6 ? Rgb{255, 0, 0} : cell == 12 ? Rgb{0, 0, 230} : Rgb{200, 200, 200};
      for (std::uint8_t& level : image.row(y)[x])
        level = static_cast<std::uint8_t>(gain * static_cast<float>(level));
    }
  }
  return image;
}

TEST(Detector, DecodesOffsetsFromDefaultBoxesAndSuppressesTheWeaker) {
  const Detector detector(blob_model());
  EXPECT_THAT(detector.classes(), ElementsAre("cup", "book"));
  const std::vector<Detection> found = detector.detect(blob_image(), Light::kAsRecorded);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].label, 0);
  EXPECT_NEAR(found[0].score, 1 / (1 + std::exp(-3)), 1e-4);
  EXPECT_NEAR(centre_x(found[0].box), 0.625 + 1 * 0.1 * 0.2, 1e-5);
  EXPECT_NEAR(centre_y(found[0].box), 0.375 - 2 * 0.1 * 0.1, 1e-5);
  EXPECT_NEAR(width(found[0].box), 0.2, 1e-5);
  EXPECT_NEAR(height(found[0].box), 0.1 * std::exp(1 * 0.2), 1e-5);
  EXPECT_EQ(found[1].label, 1);
  EXPECT_TRUE(contains(found[1].box, 0.125, 0.875));
}

TEST(Detector, ScoresEachClassAloneIfTheModelSaysSo) {
  const std::vector<Detection> found =
      Detector(blob_model("softmax", "sigmoid")).detect(blob_image(), Light::kAsRecorded);
  ASSERT_EQ(found.size(), 2);
  EXPECT_NEAR(found[1].score, 1 / (1 + std::exp(5 - 8 * 230 / 255.0)), 1e-5);
}

TEST(Detector, FindsTheSameInDimLightByEveningIt) {
  const Detector detector(blob_model());
  EXPECT_THAT(detector.detect(blob_image(0.25), Light::kAsRecorded), testing::IsEmpty());
  const std::vector<Detection> dim = detector.detect(blob_image(0.25));
  ASSERT_EQ(dim.size(), 2);
  EXPECT_EQ(dim[0].box, detector.detect(blob_image())[0].box);
}

TEST(Detector, TakesGreyImages) {
  std::ifstream file(CAIRN_TEST_FOLDER "/cups.onnx", std::ios::binary);
  EXPECT_EQ(Detector(std::string(std::istreambuf_iterator<char>(file), {})).detect(GreyImage(7, 500)).size(),
            4);
}

TEST(Detector, AFileThatIsNoDetectorIsRefusedWithTheCause) {
  const auto refused = [](std::string_view text, std::string_view edited) {
    return refusal([&] { Detector(blob_model(text, edited)); });
  };
  EXPECT_THAT(refusal([] { Detector("text"); }), HasSubstr("not an ONNX model"));
  EXPECT_THAT(refused("variances", "varieties"), HasSubstr("'variances' must be 4 numbers"));
  EXPECT_THAT(refused("0.1 0.1 0.2", "0.1 nan 0.2"), HasSubstr("'variances'"));
  EXPECT_THAT(refused("softmax", "hardmax"), HasSubstr("softmax or sigmoid"));
  EXPECT_THAT(refused("\ncup\n\nbook\n", "cup\n\n\nbook\n"), HasSubstr("background"));
  EXPECT_THAT(refused("\ncup\n\nbook\n", "\ncup\nbooks\n"), HasSubstr("each of a box's logits"));
  EXPECT_THAT(refused("0.2 0.12", "        "), HasSubstr("four channels of offsets"));
  EXPECT_THAT(refused("0.2 0.12", "0.2     "), HasSubstr("widths and heights"));
  EXPECT_THAT(refused("1 1 1", "1 0 1"), HasSubstr("'deviation' must be positive"));
}

TEST(Suppression, ActsWithinAClassAndOnlyFromBoxesThatStay) {
  const auto at = [](std::uint16_t label, float score, float left) {
    return Detection{label, score, {left, 0, left + 0.4F, 1}};
  };
  const std::vector found{at(0, 0.7, 0.2), at(0, 0.8, 0.1), at(0, 0.9, 0), at(1, 0.5, 0)};
  EXPECT_THAT(suppress(found, 0.5, 10), ElementsAre(found[2], found[0], found[3]));
  EXPECT_THAT(suppress(found, 0.5, 1), ElementsAre(found[2]));
}

TEST(EvenLight, TakesOutATintAndMostOfAShadow) {
  ColourImage wall(100, 100);
  for (int y = 0; y < wall.height; ++y) {
    for (int x = 0; x < wall.width; ++x) {
      const auto lit = [&](int level) { return static_cast<std::uint8_t>(level * (50 + x) / 150); };
      wall.row(y)[x] = {lit(200), lit(150), lit(100)};
    }
  }
  even_light(wall);
  EXPECT_NEAR(wall.row(50)[90][2], wall.row(50)[90][0], 5);
  EXPECT_NEAR(wall.row(50)[90][0], 235, 15);
  EXPECT_GT(wall.row(50)[10][0], 160);  // Gain alone would give 100.
}

}  // namespace
}  // namespace cairn
