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
  constexpr double kStep = 1e-6;
  const Eigen::Vector2d at = pixel(ray);
  Eigen::Matrix2d derivative;
  derivative << pixel(ray + Eigen::Vector2d(kStep, 0)) - at, pixel(ray + Eigen::Vector2d(0, kStep)) - at;
  return derivative / kStep;
}

Eigen::Vector2d Camera::ray(const Eigen::Vector2d& pixel) const {
  Eigen::Vector2d guess = (pixel - centre).cwiseQuotient(focal);
  for (int iteration = 0; iteration < 20 && guess.squaredNorm() < kLongestRay * kLongestRay; ++iteration) {
    const Eigen::Vector2d error = pixel - this->pixel(guess);
    if (error.squaredNorm() < 1e-8) return guess;
    const Eigen::Matrix2d derivative = pixels_per_ray(guess);
    if (derivative.determinant() <= 0) break;
    guess += derivative.inverse() * error;
  }
  return Eigen::Vector2d::Constant(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace cairn
