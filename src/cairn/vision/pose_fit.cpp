#include "cairn/vision/pose_fit.h"

#include <Eigen/Cholesky>
#include <opencv2/calib3d.hpp>

#include "cairn/core/median.h"
#include "cairn/vision/opencv_pose.h"

namespace cairn {
namespace {

constexpr double kPoseKernel = 3;
constexpr double kShake = 0.5;  // rad/s by which the turn within an image differs from that between frames.
constexpr int kMostPoseSteps = 15;
constexpr std::size_t kFewestForRansac = 10;

// The measurement, weighing less along the line on which its landmark may really lie.
Measurement discounted(const LandmarkMap& map, const Sighting& sighting, const Exposure& exposure) {
  const Landmark& landmark = map.landmarks[sighting.landmark];
  Measurement measurement = map.calibration.corrected(sighting.measurement);
  const Eigen::Vector3d doubt =
      exposure.camera_from_world.linear() * landmark.range_error *
      (landmark.position - map.keyframes[landmark.seen.front().keyframe].exposure.centre());
  const Reprojection term(measurement, exposure.camera_from_world * landmark.position, 1);
  const Eigen::Vector2f shift = (term.by_point.topRows<2>() * doubt).cast<float>();
  const float root = std::sqrt(1 + shift.squaredNorm());
  measurement.weight -= shift * (shift.transpose() * measurement.weight) / (root * (1 + root));

  return measurement;
}

}  // namespace

[[gnu::flatten]] PoseFit fit_pose(const LandmarkMap& map, std::span<const Sighting> sightings,
                                  const Exposure& start, double slack,
                                  const std::optional<CameraPrior>& prior) {
  std::vector<std::pair<Eigen::Vector3d, Measurement>> points;
  for (const Sighting& sighting : sightings)
    points.emplace_back(map.landmarks[sighting.landmark].position, discounted(map, sighting, start));
  PoseFit fit{start};
  Pose& pose = fit.exposure.camera_from_world;
  const auto reproject = [&](std::size_t i) {
    const auto& [point, measurement] = points[i];
    return Reprojection(measurement, fit.exposure.see(point, 1, measurement.row), 1);
  };

  double kernel = std::max<double>(slack * slack, kPoseKernel);
  std::vector<double> misfits(points.size());
  for (int step = 0; step < kMostPoseSteps; ++step) {
    Eigen::Matrix<double, 9, 9> hessian = Eigen::Matrix<double, 9, 9>::Zero();
    Eigen::Matrix<double, 9, 1> gradient = Eigen::Matrix<double, 9, 1>::Zero();
    for (std::size_t i = 0; i < points.size(); ++i) {
      Reprojection term = reproject(i);
      misfits[i] = term.ray_misfit();
      term.soften(kernel);
      const Eigen::Matrix<double, 6, 2> by_pose = term.by_camera().topRows<2>().transpose();
      Eigen::Matrix<double, 9, 2> derivative;
      derivative << by_pose, by_pose.bottomRows<3>() * -points[i].second.row;
      hessian.noalias() += derivative.lazyProduct(derivative.transpose());
      gradient.noalias() += derivative * term.error.head<2>();
      if (term.depth_weight == 0) continue;
      const Twist by_depth = term.by_camera().row(2);
      hessian.topLeftCorner<6, 6>().noalias() += by_depth * by_depth.transpose();
      gradient.head<6>() += by_depth * term.error.z();
    }
    fit.information = hessian.topLeftCorner<6, 6>();
    if (prior) {
      hessian.topLeftCorner<6, 6>() += prior->information;
      gradient.head<6>() += prior->information * log_se3(pose * prior->camera_from_world.inverse());
    }
    const double firmness = roughness(misfits) / std::pow(kShake * map.calibration.readout + 1e-9, 2);
    hessian.diagonal().tail<3>().array() += firmness;
    gradient.tail<3>() += firmness * (fit.exposure.sweep - start.sweep).tail<3>();
    hessian.diagonal().array() += 1e-6 * hessian.diagonal().array() + 1e-6;
    const Eigen::Matrix<double, 9, 1> change = -hessian.llt().solve(gradient);
    pose = exp_se3(change.head<6>()) * pose;
    fit.exposure.sweep.tail<3>() += change.tail<3>();
    const double least = kPoseKernel * roughness(misfits);
    if (kernel < 1.5 * least && -change.dot(gradient) < 0.3) break;
    kernel = std::max(kernel / 3, least);
  }
  pose = orthonormalized(pose);
  std::vector<double> errors;
  const double limit = kOutlier * 1.5 * roughness(std::move(misfits));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (reproject(i).ray_misfit() > limit) continue;
    fit.inliers.push_back(sightings[i]);
    const auto& [point, measurement] = points[i];
    errors.push_back(
        (fit.exposure.see(point, 1, measurement.row).hnormalized() - measurement.ray.cast<double>()).norm());
  }
  if (!errors.empty()) fit.ray_error = median(std::move(errors));
  return fit;
}

std::optional<PoseFit> find_pose(const LandmarkMap& map, std::span<const Sighting> sightings) {
  if (sightings.size() < kFewestForRansac) return std::nullopt;
  const Eigen::Vector3d origin = map.landmarks[sightings[0].landmark].position;  // OpenCV works in floats.
  std::vector<cv::Point3d> points;
  std::vector<cv::Point2d> rays;
  double deviation = 0;
  for (const Sighting& sighting : sightings) {
    const Eigen::Vector3d point = map.landmarks[sighting.landmark].position - origin;
    points.emplace_back(point.x(), point.y(), point.z());
    rays.emplace_back(sighting.measurement.ray.x(), sighting.measurement.ray.y());
    deviation += 1 / sighting.measurement.weight(0, 0) / static_cast<double>(sightings.size());
  }
  cv::Vec3d turn;
  cv::Vec3d shift;
  std::vector<int> agreeing;
  if (!cv::solvePnPRansac(points, rays, cv::Matx33d::eye(), {}, turn, shift, false, 200,
                          static_cast<float>(3 * deviation), 0.99, agreeing, cv::SOLVEPNP_AP3P) ||
      agreeing.size() < kFewestForRansac) {
    return std::nullopt;
  }
  cv::Matx33d rotation;
  cv::Rodrigues(turn, rotation);
  const Pose pose = pose_of(rotation, shift) * Eigen::Translation3d(-origin);
  if (!pose.matrix().allFinite()) return std::nullopt;
  std::vector<Sighting> chosen;
  for (const int i : agreeing) chosen.push_back(sightings[i]);
  return fit_pose(map, sightings, fit_pose(map, chosen, {pose}, 10).exposure, 1);
}

}  // namespace cairn
