#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <opencv2/calib3d.hpp>
#include <sstream>

#include "cairn/core/error.h"
#include "cairn/features/matching.h"
#include "cairn/io/file.h"
#include "cairn/io/image_file.h"
#include "cairn/io/recording.h"
#include "cairn/io/trajectory_file.h"
#include "figures.h"

namespace cairn::bench {
namespace {

constexpr double kTolerance = 3;  // Pixels.

// An image, and how many points stock ORB finds in it when asked for kPoints.
struct View {
  explicit View(GreyImage grey)
      : image(std::move(grey)),
        points(static_cast<int>(stock_orb()->extract(image, kPoints).keypoints.size())) {}

  // No more than stock ORB has.
  [[nodiscard]] Features features(const Contender& contender) const {
    return contender.extractor->extract(image, contender.name == "cv-orb" ? kPoints : points);
  }

  GreyImage image;
  int points;
};

std::vector<DescriptorMatch> mutual_matches(const Features& a, const Features& b) {
  return match_descriptors(a.descriptors, b.descriptors, 256, 1);
}

Eigen::Matrix3d read_homography(const std::filesystem::path& path) {
  std::istringstream text(read_file(path));
  Eigen::Matrix3d homography;
  for (int i = 0; i < 9; ++i) text >> homography(i / 3, i % 3);
  if (!text) throw InputError("{}: is not nine numbers", path.string());
  return homography;
}

// The matches that fit one motion of the camera, given the first frame's depth.
int pose_inliers(const Camera& camera, const DepthImage& depth, const Features& a, const Features& b) {
  std::vector<cv::Point3d> points;
  std::vector<cv::Point2d> rays;
  for (const DescriptorMatch& match : mutual_matches(a, b)) {
    const Eigen::Vector2d pixel = a.keypoints[match.a].pixel.cast<double>();
    const double z = depth.row(static_cast<int>(std::lround(pixel.y())))[std::lround(pixel.x())];
    const Eigen::Vector2d from = camera.ray(pixel);
    const Eigen::Vector2d to = camera.ray(b.keypoints[match.b].pixel.cast<double>());
    if (z == 0 || !from.allFinite() || !to.allFinite()) continue;
    points.emplace_back(from.x() * z, from.y() * z, z);
    rays.emplace_back(to.x(), to.y());
  }
  if (points.size() < 6) return 0;
  cv::Mat rotation;
  cv::Mat translation;
  std::vector<int> inliers;
  cv::solvePnPRansac(points, rays, cv::Matx33d::eye(), cv::noArray(), rotation, translation, false, 500,
                     static_cast<float>(kTolerance / camera.focal.x()), 0.999, inliers, cv::SOLVEPNP_AP3P);
  return static_cast<int>(inliers.size());
}

// The frames of the fastest true turning, which blurs them most.
std::vector<std::size_t> fastest(const std::vector<PendingFrame>& frames, const Trajectory& truth,
                                 std::size_t first, std::size_t count) {
  const auto pose = [&](std::size_t frame) {
    const auto found = std::ranges::lower_bound(truth, frames[frame].stamp, {}, &StampedPose::stamp);
    return (found == truth.end() ? truth.back() : *found).world_from_sensor;
  };
  std::vector<std::size_t> chosen;
  for (std::size_t i = first; i + 1 < frames.size(); ++i) chosen.push_back(i);
  std::ranges::stable_sort(chosen, std::greater{}, [&](std::size_t i) {
    return rotation_angle(pose(i - 1).inverse() * pose(i + 1));
  });
  chosen.resize(std::min(count, chosen.size()));
  return chosen;
}

}  // namespace

void measure_oxford(const std::filesystem::path& data, const Contenders& contenders) {
  fmt::print("\n{:16}", "oxford: % (n)");
  std::vector<std::string> rows(contenders.size());
  for (const std::string name : {"bikes", "trees", "leuven", "ubc", "graf", "wall", "boat", "bark"}) {
    fmt::print("{:>12}", name);
    const std::filesystem::path folder = data / "oxford-affine" / name;
    std::vector<View> views;
    for (int i = 1; i <= 6; ++i)
      views.emplace_back(read_grey(folder / fmt::format("img{}.{}", i, name == "boat" ? "pgm" : "ppm")));
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      const Features first = views[0].features(contenders[c]);
      double share = 0;
      double total = 0;
      for (int i = 1; i < 6; ++i) {
        const Eigen::Matrix3d other_from_first = read_homography(folder / fmt::format("H1to{}p", i + 1));
        const Features other = views[i].features(contenders[c]);
        const std::vector<DescriptorMatch> matches = mutual_matches(first, other);
        const auto right =
            static_cast<double>(std::ranges::count_if(matches, [&](const DescriptorMatch& match) {
              const Eigen::Vector3d mapped =
                  other_from_first * first.keypoints[match.a].pixel.cast<double>().homogeneous();
              return (mapped.hnormalized() - other.keypoints[match.b].pixel.cast<double>()).norm() <=
                     kTolerance;
            }));
        share += right / std::max(1., static_cast<double>(matches.size()));
        total += right;
      }
      rows[c] += fmt::format("{:6.1f} ({:3.0f})", 100 * share / 5, total / 5);
    }
  }
  fmt::print("\n");
  for (std::size_t c = 0; c < contenders.size(); ++c) fmt::print("{:16}{}\n", contenders[c].name, rows[c]);
}

void measure_blur(const std::filesystem::path& data, const Contenders& contenders) {
  constexpr std::size_t kGap = 3;
  const auto recording = std::get<std::unique_ptr<CameraRecording>>(open_any_recording(data / "fr1-rpy", {}));
  std::vector<PendingFrame> frames;
  while (std::optional<PendingFrame> frame = recording->next()) frames.push_back(std::move(*frame));
  const std::vector<std::size_t> blurred =
      fastest(frames, read_trajectory(data / "fr1-rpy.truth.tum").poses, kGap, frames.size() / 10);
  std::map<std::size_t, Frame> decoded;
  const auto frame = [&](std::size_t i) -> const Frame& {
    return decoded.contains(i) ? decoded.at(i) : decoded[i] = frames[i].decode();
  };

  std::vector<Eigen::Array3d> sums(contenders.size(), Eigen::Array3d::Zero());
  for (const std::size_t i : blurred) {
    const View before(frame(i - kGap).grey);
    const View after(frame(i).grey);
    const auto inliers = [&](const Features& a, const Features& b) {
      return pose_inliers(recording->rig().camera, frame(i - kGap).depth, a, b);
    };
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      const Extractor& extractor = *contenders[c].extractor;
      const Features features = after.features(contenders[c]);
      sums[c] += Eigen::Array3d(
          static_cast<double>(features.keypoints.size()), inliers(before.features(contenders[c]), features),
          inliers(extractor.extract(before.image, kPoints), extractor.extract(after.image, kPoints)));
    }
  }
  fmt::print("\n{:16}{:>9}{:>9}{:>28}\n", fmt::format("fr1-rpy: {}", blurred.size()), "points", "inliers",
             "inliers, asking for 1,000");
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    const Eigen::Array3d mean = sums[c] / static_cast<double>(blurred.size());
    fmt::print("{:16}{:9.0f}{:9.1f}{:28.1f}\n", contenders[c].name, mean[0], mean[1], mean[2]);
  }
}

}  // namespace cairn::bench
