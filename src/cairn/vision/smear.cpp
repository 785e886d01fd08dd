#include "cairn/vision/smear.h"

#include "cairn/vision/search.h"

namespace cairn {
namespace {

constexpr float kUnevenness = 0.03F;  // How far a smear's middle may be out, as a share of its length.

Eigen::Vector2d ray_motion(const Eigen::Vector3d& seen, const Twist& motion) {
  const Eigen::Vector3d shift = motion.head<3>() + motion.tail<3>().cross(seen);
  return (seen.hnormalized() * shift.z() - shift.head<2>()) / seen.z();
}

}  // namespace

Eigen::Vector2f image_motion(const Camera& camera, const Eigen::Vector3d& seen, const Twist& motion) {
  return (camera.pixels_per_ray(seen.hnormalized()) * ray_motion(seen, motion)).cast<float>();
}

Eigen::Vector2f Smears::excess() const {
  const Eigen::Vector2f along = view.normalized();
  const float shared = look.dot(along);
  return along * std::sqrt(std::max(view.squaredNorm() - shared * shared, 0.F));
}

Eigen::Matrix2f Smears::doubt() const {
  return kUnevenness * kUnevenness * (view * view.transpose() + look * look.transpose());
}

[[gnu::flatten]] Smears smears_of(const LandmarkMap& map, const Look& look, const Eigen::Vector3d& position,
                                  const View& view, const Exposure& exposure, double shutter) {
  if (shutter == 0) return {};
  const Vantage& then = map.keyframes[look.keyframe];
  const Eigen::Vector2f rays =
      ray_motion(then.exposure.camera_from_world * position, then.velocity * shutter).cast<float>();
  const Smears smears{image_motion(view.rig.camera, exposure.camera_from_world * position, exposure.smear),
                      warp_of(map, look, position, view, exposure) * look.rays_per_pixel.inverse() * rays};
  return smears.view.allFinite() && smears.look.allFinite() ? smears : Smears{};
}

}  // namespace cairn
