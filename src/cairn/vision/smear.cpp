#include "cairn/vision/smear.h"

#include <Eigen/Eigenvalues>

#include "cairn/vision/search.h"

namespace cairn {
namespace {

constexpr float kUnevenness = 0.03F;  // How far a smear's middle may be out, as a share of its length.
constexpr float kNoSmear = 1;         // Pixels.

Eigen::Vector2d ray_motion(const Eigen::Vector3d& seen, const Twist& motion) {
  const Eigen::Vector3d shift = motion.head<3>() + motion.tail<3>().cross(seen);
  return (seen.hnormalized() * shift.z() - shift.head<2>()) / seen.z();
}

}  // namespace

Eigen::Vector2f image_motion(const Camera& camera, const Eigen::Vector3d& seen, const Twist& motion) {
  return (camera.pixels_per_ray(seen.hnormalized()) * ray_motion(seen, motion)).cast<float>();
}

Smears Smears::lacking() const {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix2f> difference;
  difference.computeDirect(view * view.transpose() - look * look.transpose());
  return {difference.eigenvectors().col(0) * std::sqrt(std::max(-difference.eigenvalues()[0], 0.F)),
          difference.eigenvectors().col(1) * std::sqrt(std::max(difference.eigenvalues()[1], 0.F))};
}

Eigen::Matrix2f Smears::doubt() const {
  return kUnevenness * kUnevenness * (view * view.transpose() + look * look.transpose());
}

[[gnu::flatten]] Smears smears_of(const LandmarkMap& map, const Look& look, const Eigen::Vector3d& position,
                                  const View& view, const Exposure& exposure, double shutter) {
  if (shutter == 0) return {};
  const Exposure& then = map.keyframes[look.keyframe].exposure;
  const Eigen::Vector2f rays =
      ray_motion(then.camera_from_world * position, then.pace * shutter).cast<float>();
  const Smears smears{
      image_motion(view.rig.camera, exposure.camera_from_world * position, exposure.pace * shutter),
      warp_of(map, look, position, view, exposure) * look.rays_per_pixel.inverse() * rays};
  return smears.view.allFinite() && smears.look.allFinite() && smears.longest() > kNoSmear ? smears
                                                                                           : Smears{};
}

}  // namespace cairn
