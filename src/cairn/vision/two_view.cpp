#include "cairn/vision/two_view.h"

#include <Eigen/SVD>
#include <numeric>
#include <opencv2/calib3d.hpp>

#include "cairn/core/median.h"
#include "cairn/core/parallel.h"
#include "cairn/features/matching.h"
#include "cairn/vision/bundle.h"
#include "cairn/vision/opencv_pose.h"
#include "cairn/vision/third_views.h"
#include "cairn/vision/triangulation.h"

namespace cairn {
namespace {

constexpr std::size_t kFewestPoints = 50;

// Medians of the parallax that no turn explains.
constexpr double kLeastParallax = 1.2 * kDegree;
constexpr double kAmpleParallax = 3 * kDegree;

constexpr double kClearlySteeper = 1.5;  // See depth_spread.
constexpr double kClearlyWorse = 1.2;    // See misfit_in_all.

struct Hypothesis {
  Pose second_from_first;
  std::vector<std::size_t> inliers{};
  std::vector<double> depths{};
  double score = 0;

  // In units of the median depth.
  [[nodiscard]] Pose in_depths() const {
    Pose pose = second_from_first;
    pose.translation() /= median(depths);
    return pose;
  }
};

Eigen::Vector3d direction(const Measurement& measurement) {
  return measurement.ray.cast<double>().homogeneous();
}

Hypothesis judge(const Pose& second_from_first, std::span<const RayPair> pairs) {
  Hypothesis hypothesis{second_from_first};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Eigen::Vector3d ray = direction(pairs[i].first);
    const double nearness = std::max(inverse_depth_from(ray, second_from_first, pairs[i].second), 1e-6);
    const double misfit = Reprojection(pairs[i].second, second_from_first * (ray / nearness), 1).ray_misfit();
    if (misfit > kOutlier) continue;
    hypothesis.inliers.push_back(i);
    hypothesis.depths.push_back(1 / nearness);
    hypothesis.score += 1 - misfit / kOutlier;
  }
  return hypothesis;
}

// The same after bundle adjustment of its inliers.
Hypothesis polish(const Hypothesis& rough, std::span<const RayPair> pairs) {
  const double depth = median(rough.depths);
  LandmarkMap map;
  map.keyframes = {{.exposure = {}, .depth = depth}, {.exposure = {rough.second_from_first}, .depth = depth}};
  for (LandmarkId id = 0; id < rough.inliers.size(); ++id) {
    const RayPair& pair = pairs[rough.inliers[id]];
    map.landmarks.emplace_back().position = direction(pair.first) * std::min(rough.depths[id], 100 * depth);
    map.observe(id, 0, pair.first);
    map.observe(id, 1, pair.second);
  }
  adjust_bundle(map, {0, 1}, 8);
  return judge(map.keyframes[1].exposure.camera_from_world, pairs);
}

// The motions that an essential matrix and a homography allow.
std::vector<Pose> motions(std::span<const RayPair> pairs) {
  std::array<std::vector<cv::Point2d>, 2> rays;
  std::vector<float> deviations;
  for (const RayPair& pair : pairs) {
    rays[0].emplace_back(pair.first.ray.x(), pair.first.ray.y());
    rays[1].emplace_back(pair.second.ray.x(), pair.second.ray.y());
    deviations.push_back(1 / std::sqrt(std::abs(pair.second.weight.determinant())));
  }
  const double deviation = median(std::move(deviations));
  std::vector<Pose> poses;
  const cv::Mat essential =
      cv::findEssentialMat(rays[0], rays[1], cv::Matx33d::eye(), cv::LMEDS, 0.9999, deviation, 200);
  if (essential.rows >= 3) {
    std::array<cv::Matx33d, 2> turns;
    cv::Vec3d shift;
    cv::decomposeEssentialMat(essential.rowRange(0, 3), turns[0], turns[1], shift);
    for (const cv::Matx33d& turn : turns)
      poses.insert(poses.end(), {pose_of(turn, shift), pose_of(turn, -shift)});
  }
  const cv::Mat homography =
      cv::findHomography(rays[0], rays[1], cv::RANSAC, 3 * deviation, cv::noArray(), 200);
  if (!homography.empty()) {
    std::vector<cv::Mat> turns;
    std::vector<cv::Mat> shifts;
    cv::decomposeHomographyMat(homography, cv::Matx33d::eye(), turns, shifts, cv::noArray());
    for (std::size_t i = 0; i < turns.size(); ++i) poses.push_back(pose_of(turns[i], shifts[i]));
  }
  std::erase_if(poses,
                [](const Pose& pose) { return !pose.matrix().allFinite() || pose.translation().isZero(0); });
  for (Pose& pose : poses) pose.translation().normalize();
  return poses;
}

double unexplained_parallax(std::span<const RayPair> pairs, std::span<const std::size_t> chosen) {
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const std::size_t i : chosen)
    scatter += direction(pairs[i].second).normalized() * direction(pairs[i].first).normalized().transpose();
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(scatter, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Eigen::Matrix3d turn = svd.matrixU() * svd.matrixV().transpose();
  std::vector<double> angles;
  for (const std::size_t i : chosen)
    angles.push_back(
        (turn * direction(pairs[i].first).normalized() - direction(pairs[i].second).normalized()).norm());
  return median(std::move(angles));
}

bool differ(const Hypothesis& a, const Hypothesis& b) {
  return a.second_from_first.translation().normalized().dot(b.second_from_first.translation().normalized()) <
         std::cos(20 * kDegree);
}

// A plane allows two motions. The wrong one puts it at a steeper slant, unless the camera moves along its
// axis.
double depth_spread(const Hypothesis& hypothesis) {
  const double middle = median(hypothesis.depths);
  std::vector<double> ratios;
  for (const double depth : hypothesis.depths) ratios.push_back(std::abs(std::log(depth / middle)));
  return median(std::move(ratios));
}

}  // namespace

std::vector<RayPair> pair_views(const View& first, const View& second) {
  std::vector<RayPair> pairs;
  for (const DescriptorMatch& match : match_descriptors(
           first.features.descriptors, second.features.descriptors, first.match_distance, 0.9F)) {
    const Keypoint& keypoint = first.features.keypoints[match.a];
    const std::optional<Alignment> found =
        Patch(first.pyramid, keypoint.scale < 2 ? 0 : 1, keypoint.pixel)
            .align(second.pyramid, second.features.keypoints[match.b].pixel, Eigen::Matrix2f::Identity());
    const std::optional<Measurement> other =
        found ? second.measure(found->pixel, 2 * found->covariance) : std::nullopt;
    if (other)
      pairs.push_back({*first.measure(keypoint.pixel, 0.1F * Eigen::Matrix2f::Identity()), *other, match.a});
  }
  return pairs;
}

std::vector<Pose> relative_poses(std::span<const RayPair> pairs,
                                 std::span<const std::vector<RayPair>> earlier) {
  if (pairs.size() < kFewestPoints) return {};
  // Wrong pairs only add to the parallax, so a camera that stands or turns needs no RANSAC.
  std::vector<std::size_t> all(pairs.size());
  std::iota(all.begin(), all.end(), 0);
  if (unexplained_parallax(pairs, all) < kLeastParallax / 2) return {};

  std::vector<Hypothesis> hypotheses;
  for (const Pose& pose : motions(pairs)) {
    const Hypothesis rough = judge(pose, pairs);
    if (rough.inliers.size() < pairs.size() / 3) continue;
    if (unexplained_parallax(pairs, rough.inliers) < kLeastParallax / 2) continue;
    hypotheses.push_back(polish(rough, pairs));
  }
  if (hypotheses.empty()) return {};
  std::ranges::stable_sort(hypotheses, std::greater{}, &Hypothesis::score);
  const Hypothesis* best = hypotheses.data();
  if (best->inliers.size() < std::max(kFewestPoints, pairs.size() / 2)) return {};
  const double parallax = unexplained_parallax(pairs, best->inliers);
  if (parallax < kLeastParallax) return {};

  std::vector<const Hypothesis*> rivals;
  for (const Hypothesis& one : hypotheses) {
    const auto differs = [&](const Hypothesis* other) { return differ(one, *other); };
    if (one.score >= 0.75 * best->score && std::ranges::all_of(rivals, differs)) rivals.push_back(&one);
  }
  std::ranges::stable_sort(rivals, {}, [](const Hypothesis* one) { return depth_spread(*one); });
  std::vector<double> misfits(rivals.size());
  if (rivals.size() > 1 && !earlier.empty()) {
    for_each_chunk(rivals.size(), 1, [&](std::size_t i, std::size_t) {
      misfits[i] = misfit_in_all(rivals[i]->in_depths(), pairs, earlier);
    });
  }
  const double least = std::ranges::min(misfits);
  const bool flattest_fits = parallax >= kAmpleParallax && misfits.front() == least;
  std::vector<Pose> poses;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    const bool steeper = depth_spread(*rivals[i]) > kClearlySteeper * depth_spread(*rivals.front());
    if (misfits[i] <= kClearlyWorse * least && !(flattest_fits && steeper))
      poses.push_back(rivals[i]->in_depths());
  }
  if (poses.size() > 1 && parallax < kAmpleParallax) return {};
  return poses;
}

}  // namespace cairn
