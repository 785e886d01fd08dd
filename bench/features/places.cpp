#include <fmt/core.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "cairn/core/error.h"
#include "cairn/core/image_mat.h"
#include "cairn/features/matching.h"
#include "cairn/features/word_index.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "figures.h"

namespace cairn::bench {
namespace {

constexpr std::size_t kCandidates = 5;
constexpr int kLeastInliers = 30;

std::vector<Features> extract_all(const Contender& contender, const std::vector<GreyImage>& images) {
  std::vector<Features> all;
  for (const GreyImage& image : images) all.push_back(contender.extractor->extract(image, kPoints));
  return all;
}

int epipolar_inliers(const Contender& contender, const Features& a, const Features& b) {
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  for (const DescriptorMatch& match :
       match_descriptors(a.descriptors, b.descriptors, contender.extractor->match_distance(), 0.8F)) {
    from.emplace_back(a.keypoints[match.a].pixel.x(), a.keypoints[match.a].pixel.y());
    to.emplace_back(b.keypoints[match.b].pixel.x(), b.keypoints[match.b].pixel.y());
  }
  if (from.size() < 15) return 0;  // OpenCV's least for RANSAC.
  cv::Mat inliers;
  return cv::findFundamentalMat(from, to, cv::FM_RANSAC, 2, 0.99, 500, inliers).empty()
             ? 0
             : cv::countNonZero(inliers);
}

struct Retrieval {
  int by_words = -1;
  int checked = -1;  // The candidate with the most inliers.
  int inliers = 0;
};

Retrieval retrieve(const Contender& contender, const WordIndex& index, const std::vector<Features>& known,
                   const Features& query) {
  const std::vector<WordScore> scores = index.query(query.descriptors);
  Retrieval result;
  for (std::size_t i = 0; i < std::min(kCandidates, scores.size()); ++i) {
    const int frame = static_cast<int>(scores[i].keyframe);
    const int inliers = epipolar_inliers(contender, query, known[frame]);
    if (i == 0) result.by_words = frame;
    if (i == 0 || inliers > result.inliers) result = {result.by_words, frame, inliers};
  }
  return result;
}

}  // namespace

void measure_night(const std::filesystem::path& data, const Contenders& contenders) {
  constexpr int kFrames = 200;
  constexpr int kNear = 3;
  const auto walk = [&](const char* name) {
    std::vector<GreyImage> images;
    for (int i = 0; i < kFrames; ++i) {
      // The day's images are larger than the night's.
      const GreyImage image = read_grey(data / "gardens-point" / name / fmt::format("Image{:03}.jpg", i));
      const cv::Mat small = as_mat(images.emplace_back(640, 360));
      cv::resize(as_mat(image), small, small.size(), 0, 0, cv::INTER_AREA);
    }
    return images;
  };
  const std::vector<GreyImage> day = walk("day_right");
  const std::vector<GreyImage> night = walk("night_right");
  fmt::print("\n{:16}{:>12}{:>14}{:>16}\n", "gardens-point", "by words %", "with check %", "inliers");
  for (const Contender& contender : contenders) {
    const std::vector<Features> known = extract_all(contender, day);
    const std::vector<Features> queries = extract_all(contender, night);
    WordIndex index(shipped_vocabulary(contender.vocabulary));
    for (int i = 0; i < kFrames; ++i) index.add(i, known[i].descriptors);
    Eigen::Array3d sums = Eigen::Array3d::Zero();
    for (int i = 0; i < kFrames; ++i) {
      const auto percent = [&](int frame) { return frame >= 0 && std::abs(frame - i) <= kNear ? 100 : 0; };
      const Retrieval found = retrieve(contender, index, known, queries[i]);
      sums += Eigen::Array3d(percent(found.by_words), percent(found.checked),
                             epipolar_inliers(contender, queries[i], known[i]));
    }
    sums /= kFrames;
    fmt::print("{:16}{:12.1f}{:14.1f}{:16.1f}\n", contender.name, sums[0], sums[1], sums[2]);
  }
}

void measure_loops(const std::filesystem::path& data, const Contenders& contenders) {
  constexpr int kFrames = 84;
  constexpr int kRecent = 20;  // Frames that are neighbours, not loops.
  // A BMP of one byte a pixel ends with its rows, last first.
  const std::string truth = read_file(data / "rtabmap-loop/samples_GT.bmp");
  if (truth.size() < std::size_t{kFrames} * kFrames)
    throw InputError("samples_GT.bmp is not {0}×{0}", kFrames);
  const auto loops_of = [&](std::size_t frame) {
    return truth.substr(truth.size() - (frame + 1) * kFrames, kFrames);
  };
  std::vector<GreyImage> images;
  for (int i = 1; i <= kFrames; ++i)
    images.push_back(read_grey(data / fmt::format("rtabmap-loop/samples/{}.jpg", i)));

  fmt::print("\n{:16}{:>10}{:>8}{:>26}\n", "rtabmap-loop", "recall %", "false", "most inliers of a wrong");
  for (const Contender& contender : contenders) {
    const std::vector<Features> all = extract_all(contender, images);
    WordIndex index(shipped_vocabulary(contender.vocabulary));
    int revisits = 0;
    int right = 0;
    int wrong = 0;
    int worst = 0;
    for (int i = kRecent; i < kFrames; ++i) {
      index.add(i - kRecent, all[i - kRecent].descriptors);
      const Retrieval found = retrieve(contender, index, all, all[i]);
      const bool is_loop = found.checked >= 0 && loops_of(i)[found.checked] != 0;
      if (loops_of(i) != std::string(kFrames, 0)) ++revisits;
      if (found.inliers >= kLeastInliers) ++(is_loop ? right : wrong);
      if (!is_loop) worst = std::max(worst, found.inliers);
    }
    fmt::print("{:16}{:10.1f}{:8}{:26}\n", contender.name, 100. * right / revisits, wrong, worst);
  }
}

}  // namespace cairn::bench
