#include "cairn/core/camera.h"

#include <Eigen/LU>
#include <cmath>
#include <limits>

namespace cairn {
namespace {

constexpr double kLongestRay = 5.67;  // tan 80 degrees

}  // namespace

Eigen::Vector2d Camera::pixel(const Eigen::Vector2d& ray) const {
  const auto& k = distortion;
  const double r2 = ray.squaredNorm();
  Eigen::Vector2d bent;
  if (lens == Lens::kFisheye) {
    const double r = std::sqrt(r2);
    const double angle = std::atan(r);
    const double a2 = angle * angle;
    bent = ray * (r > 1e-9 ? angle / r : 1) * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  } else {
    const double xy = 2 * ray.x() * ray.y();
    bent = ray * ((1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))));
    bent.x() += k[2] * xy + k[3] * (r2 + 2 * ray.x() * ray.x());
    bent.y() += k[3] * xy + k[2] * (r2 + 2 * ray.y() * ray.y());
  }
  return bent.cwiseProduct(focal) + centre;
}

Eigen::Matrix2d Camera::pixels_per_ray(const Eigen::Vector2d& ray) const {
  if (!distorted()) return focal.asDiagonal();
  const auto& k = distortion;
  const double r2 = ray.squaredNorm();
  // The ray is stretched by `scale`, which grows with r² at `slope`.
  double scale = 1;
  double slope = 0;
  Eigen::Matrix2d tangential = Eigen::Matrix2d::Zero();
  if (lens == Lens::kRadialTangential) {
    const double below = 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
    scale = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / below;
    slope =
        (k[0] + r2 * (2 * k[1] + 3 * r2 * k[4]) - scale * (k[5] + r2 * (2 * k[6] + 3 * r2 * k[7]))) / below;
    const double cross = 2 * (k[2] * ray.x() + k[3] * ray.y());
    tangential << 2 * k[2] * ray.y() + 6 * k[3] * ray.x(), cross, cross,
        6 * k[2] * ray.y() + 2 * k[3] * ray.x();
  } else if (r2 > 1e-18) {
    const double r = std::sqrt(r2);
    const double angle = std::atan(r);
    const double a2 = angle * angle;
    scale = angle / r * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    const double per_angle = 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
    slope = (per_angle / (1 + r2) - scale) / (2 * r2);
  }
  return focal.asDiagonal() *
         (scale * Eigen::Matrix2d::Identity() + 2 * slope * ray * ray.transpose() + tangential);
}

// Newton's method from the axis. A step is halved if it crosses a fold, where a second ray has the same
// pixel.
Eigen::Vector2d Camera::ray(const Eigen::Vector2d& pixel) const {
  Eigen::Vector2d best = Eigen::Vector2d::Zero();
  Eigen::Vector2d step = (pixel - centre).cwiseQuotient(focal);
  double least = std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < 40; ++iteration) {
    const Eigen::Vector2d guess = best + step;
    const Eigen::Vector2d error = pixel - this->pixel(guess);
    const Eigen::Matrix2d derivative = pixels_per_ray(guess);
    const bool unfolded = derivative.determinant() > 0 && derivative.trace() > 0;
    if (!(unfolded && error.squaredNorm() < least && guess.squaredNorm() < kLongestRay * kLongestRay)) {
      step /= 2;
      continue;
    }
    best = guess;
    least = error.squaredNorm();
    step = derivative.inverse() * error;
    if (least < 1e-8) return best + step;
  }
  return Eigen::Vector2d::Constant(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace cairn
