#include "cairn/motion/mounting.h"

#include <fmt/core.h>

#include <Eigen/SVD>

namespace cairn {
namespace {

constexpr double kGoodFit = 0.03;

using Svd = Eigen::JacobiSVD<Eigen::Matrix3d>;
constexpr int kBothSides = Eigen::ComputeFullU | Eigen::ComputeFullV;

Eigen::Matrix3d best_orthogonal(const Svd& svd) { return svd.matrixU() * svd.matrixV().transpose(); }

}  // namespace

void MountingFit::add(const Eigen::Vector3d& tracked, const Eigen::Vector3d& in_source) {
  scatter_ += tracked * in_source.transpose();
  tracked_squares_ += tracked.squaredNorm();
  source_squares_ += in_source.squaredNorm();
  ++steps_;
}

double MountingFit::misfit(const Eigen::Matrix3d& sensor_from_source) const {
  return (tracked_squares_ + source_squares_ - 2 * sensor_from_source.cwiseProduct(scatter_).sum()) /
         tracked_squares_;
}

std::optional<Eigen::Matrix3d> MountingFit::rotation() const {
  const Svd svd(scatter_, kBothSides);
  if (steps_ < 10 || svd.singularValues()[1] < 0.05 * svd.singularValues()[0]) return std::nullopt;
  const Eigen::Matrix3d turn = svd.matrixU() *
                               Eigen::Vector3d(1, 1, best_orthogonal(svd).determinant()).asDiagonal() *
                               svd.matrixV().transpose();
  return misfit(turn) < kGoodFit ? std::optional(turn) : std::nullopt;
}

std::string MountingFit::fault(const Eigen::Matrix3d& sensor_from_source, std::string_view pose_flag) const {
  const double ratio = std::sqrt(source_squares_ / tracked_squares_);
  if (ratio < 0.75 || ratio > 1.33)
    return fmt::format("it reports {:.3g} times the tracked motion; check its units", ratio);
  if (misfit(best_orthogonal(Svd(scatter_, kBothSides))) > misfit(sensor_from_source) / 3)
    return "it does not move when the sensor does; check its clock";
  const std::optional<Eigen::Matrix3d> turn = rotation();
  if (!turn) return fmt::format("its axes are not the ones given; check their signs and {}", pose_flag);
  const Eigen::Quaterniond q(*turn);
  return fmt::format(
      "its axes are not the ones given; {} with the quaternion {:.3f},{:.3f},{:.3f},{:.3f} would fit",
      pose_flag, q.x(), q.y(), q.z(), q.w());
}

}  // namespace cairn
