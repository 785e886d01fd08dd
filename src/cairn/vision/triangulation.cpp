#include "cairn/vision/triangulation.h"

namespace cairn {
namespace {

constexpr double kNearest = 5;  // Times the inverse of the median depth.

// Both are wide: the new keyframe has not been adjusted yet, and needs landmarks most when its pose is poor.
constexpr float kOffLine = 4;  // Standard deviations of a keypoint.
constexpr double kMostMisfit = 8 * kOutlier;

// The keypoint on the epipolar line that looks most like `descriptor`, if it stands out.
[[gnu::flatten]] int match_on_line(const Descriptor& descriptor, const Eigen::Vector3d& far,
                                   const Eigen::Vector3d& near, const View& view) {
  const auto pixel = [&](const Eigen::Vector3d& point) -> Eigen::Vector2f {
    const Eigen::Vector2d ray = point.hnormalized();
    if (const std::optional<Eigen::Vector2f> inside = view.project(point)) return *inside;
    return (ray.cwiseProduct(view.rig.camera.focal) + view.rig.camera.centre)
        .cwiseMax(-1e4)
        .cwiseMin(1e4)
        .cast<float>();
  };
  const Eigen::Vector2f start = far.hnormalized().cast<float>();
  const Eigen::Vector2f along = near.hnormalized().cast<float>() - start;
  int best = -1;
  int least = view.match_distance + 1;
  int rival = 256;
  view.near(pixel(far), pixel(near), 8, [&](int i) {
    const Measurement& other = view.measurements[i];
    const float share = std::clamp((other.ray - start).dot(along) / (along.squaredNorm() + 1e-12F), 0.F, 1.F);
    if ((other.weight * (other.ray - start - share * along)).norm() > kOffLine) return;
    const int distance = hamming(descriptor, view.features.descriptors[i]);
    if (best >= 0 && (view.features.keypoints[i].pixel - view.features.keypoints[best].pixel).norm() > 5)
      rival = std::min(rival, std::max(distance, least));
    if (distance < least) {
      best = i;
      least = distance;
    }
  });
  return 10 * least < 9 * rival ? best : -1;
}

}  // namespace

double inverse_depth_from(const Eigen::Vector3d& ray, const Pose& other_from_this, const Measurement& other) {
  const auto miss = [&](const Eigen::Vector3d& point) -> Eigen::Vector2d {
    return other.weight.cast<double>() * (point.head<2>() - other.ray.cast<double>() * point.z());
  };
  const Eigen::Vector2d per_unit = miss(other_from_this.translation());
  return -per_unit.dot(miss(other_from_this.linear() * ray)) / (per_unit.squaredNorm() + 1e-12);
}

std::optional<Triangulation> triangulate(const LandmarkMap& map, const Descriptor& descriptor,
                                         const Measurement& own, const Look& look, KeyframeId earlier,
                                         const View& view) {
  const Exposure& here = map.keyframes[look.keyframe].exposure;
  const Exposure& there = map.keyframes[earlier].exposure;
  const double usual = 1 / map.keyframes[earlier].depth;
  const Eigen::Vector3d ray = own.ray.cast<double>().homogeneous();
  const auto relative = [&](double row) -> Pose {
    return exp_se3(-row * there.sweep) * there.camera_from_world * here.camera_from_world.inverse() *
           exp_se3(own.row * here.sweep);
  };
  const Pose rough = relative(own.row);
  const Eigen::Vector3d far = rough.linear() * ray;
  if (far.z() < 0.1) return std::nullopt;
  const double nearest =
      std::min<double>(kNearest * usual, 0.5 * far.z() / std::max(-rough.translation().z(), 1e-12));
  const int keypoint = match_on_line(descriptor, far, far + nearest * rough.translation(), view);
  if (keypoint < 0) return std::nullopt;

  const Pose other_from_this = relative(view.measurements[keypoint].row);
  const auto nearness_by = [&](const Measurement& other) {
    // With little parallax, it is taken to be as far as the rest.
    const double sharpness = (other.weight.cast<double>() *
                              (other_from_this.translation().head<2>() -
                               other.ray.cast<double>() * other_from_this.translation().z()) *
                              usual)
                                 .squaredNorm();
    return std::max((inverse_depth_from(ray, other_from_this, other) * sharpness + usual) / (sharpness + 1),
                    usual / 100);
  };
  const Eigen::Vector3d guess = here.place(ray / nearness_by(view.measurements[keypoint]), own.row);
  const std::optional<Alignment> found = look.patch.align(
      view.pyramid, view.features.keypoints[keypoint].pixel, warp_of(map, look, guess, view, there));
  const std::optional<Measurement> other =
      found ? view.measure(found->pixel, found->covariance) : std::nullopt;
  if (!other) return std::nullopt;
  const Eigen::Vector3d position = here.place(ray / nearness_by(*other), own.row);
  if (Reprojection(*other, there.see(position, 1, other->row), 1).ray_misfit() > kMostMisfit)
    return std::nullopt;
  return Triangulation{position, *other};
}

}  // namespace cairn
