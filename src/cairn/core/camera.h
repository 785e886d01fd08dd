#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>

namespace cairn {

enum class Lens : std::uint8_t {
  kRadialTangential,  ///< k1, k2, p1, p2, k3, k4, k5, k6, as in OpenCV and ROS.
  kFisheye,           ///< k1 to k4 of the equidistant (Kannala-Brandt) model.
};

/// A camera looks along z, with x to the right and y down. A ray is the (x, y) of a direction at z = 1.
struct Camera {
  int width = 0;
  int height = 0;
  Eigen::Vector2d focal = Eigen::Vector2d::Ones();
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  Lens lens = Lens::kRadialTangential;
  std::array<double, 8> distortion{};

  /// Meaningful only within the field of view: beyond it, a distortion polynomial may fold back.
  [[nodiscard]] Eigen::Vector2d pixel(const Eigen::Vector2d& ray) const;

  /// Not finite where no ray within 80 degrees of the axis reaches the pixel.
  [[nodiscard]] Eigen::Vector2d ray(const Eigen::Vector2d& pixel) const;

  /// The derivative of `pixel`.
  [[nodiscard]] Eigen::Matrix2d pixels_per_ray(const Eigen::Vector2d& ray) const;

  [[nodiscard]] bool distorted() const {
    return lens == Lens::kFisheye || distortion != decltype(distortion){};
  }
};

}  // namespace cairn
