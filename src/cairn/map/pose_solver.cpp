#include "cairn/map/pose_solver.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <array>

#include "cairn/core/parallel.h"

namespace cairn {
namespace {

// The unknowns are the pose, the velocity and the acceleration. A point's derivatives by the three are its
// row times 1, t and t^2 / 2, so the normal equations need only the moments of row * row^T in t.
using Row = Eigen::Matrix<float, 8, 1>;  // Six derivatives, the residual, padding.
using Moments = std::array<Eigen::Matrix<float, 8, 8>, 5>;
constexpr std::size_t kChunk = 256;

struct System {
  Eigen::Matrix<double, 18, 18> hessian = Eigen::Matrix<double, 18, 18>::Zero();
  Eigen::Matrix<double, 18, 1> gradient = Eigen::Matrix<double, 18, 1>::Zero();

  // Adds the residual whose derivatives by the three blocks are the identity times `factors`.
  void add(const Eigen::Vector3d& factors, const Twist& residual, const Matrix6d& weight) {
    for (Eigen::Index a = 0; a < 3; ++a) {
      gradient.segment<6>(6 * a) += factors[a] * (weight * residual);
      for (Eigen::Index b = 0; b < 3; ++b)
        hessian.block<6, 6>(6 * a, 6 * b) += factors[a] * factors[b] * weight;
    }
  }
};

Matrix6d precision(const Twist& deviation) { return deviation.cwiseAbs2().cwiseInverse().asDiagonal(); }

class Linearisation {
 public:
  Linearisation(const Scan& scan, const SweepPose& pose)
      : scan_(scan), deskew_(pose.motion), field_from_sensor_(pose.field_from_sensor.cast<float>()) {}

  [[nodiscard]] Row row(std::size_t i, const Tangent& tangent) const {
    const Eigen::Vector3f point = deskew_(scan_, i);
    const Eigen::Vector3f normal = field_from_sensor_.linear().transpose() * tangent.normal;
    const Eigen::Vector3f torque = point.cross(normal);
    const float distance = tangent.distance_at(field_from_sensor_ * point);
    return Row{normal.x(), normal.y(), normal.z(), torque.x(), torque.y(), torque.z(), distance, 0};
  }

 private:
  const Scan& scan_;
  Deskewer deskew_;
  Eigen::Isometry3f field_from_sensor_;
};

System scan_terms(const Scan& scan, const std::vector<Tangent>& tangents, const SweepPose& pose, float kernel,
                  bool with_motion) {
  const Linearisation linearisation(scan, pose);
  std::vector<Moments> sums(chunk_count(tangents.size(), kChunk));
  for_each_chunk(tangents.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    Moments sum;
    sum.fill(Moments::value_type::Zero());
    for (std::size_t i = begin; i < end; ++i) {
      if (tangents[i].trust == 0) continue;
      const Row row = linearisation.row(i, tangents[i]);
      const float scale = kernel * kernel + 4 * tangents[i].variance;
      const float inlier = scale / (scale + row[6] * row[6]);
      Row weighted = row * (tangents[i].trust * inlier * inlier / tangents[i].variance);
      sum[0].noalias() += weighted * row.transpose();
      for (std::size_t power = 1; with_motion && power < sum.size(); ++power) {
        weighted *= scan.times[i];
        sum[power].noalias() += weighted * row.transpose();
      }
    }
    sums[begin / kChunk] = sum;
  });

  System system;
  const Eigen::Vector3d factors(1, 1, 0.5);
  for (const Moments& sum : sums) {
    for (Eigen::Index a = 0; a < 3; ++a) {
      system.gradient.segment<6>(6 * a) += factors[a] * sum[a].col(6).head<6>().cast<double>();
      for (Eigen::Index b = 0; b < 3; ++b) {
        system.hessian.block<6, 6>(6 * a, 6 * b) +=
            factors[a] * factors[b] * sum[a + b].topLeftCorner<6, 6>().cast<double>();
      }
    }
  }
  return system;
}

void add_continuity(const Continuity& continuity, const SweepPose& pose, System& system) {
  // Neighbouring points share the map's errors, so a scan holds less information than its points add up to.
  constexpr double kOvercount = 3;
  const double dt = continuity.elapsed;
  const SweepMotion& motion = pose.motion;
  const Twist mean_velocity = log_se3(continuity.field_from_previous.inverse() * pose.field_from_sensor) / dt;
  system.add({1 / dt, -1, dt / 2}, mean_velocity - motion.velocity + dt / 2 * motion.acceleration,
             kOvercount * precision(continuity.acceleration * dt / 4));
  system.add({0, 0, 1}, motion.acceleration, kOvercount * precision(continuity.acceleration));
}

}  // namespace

PoseSolver::PoseSolver(const Scan& scan, const PosePrior& prior) : scan_(scan), prior_(prior) {
  double range = 0;
  for (const Eigen::Vector3f& point : scan.points)
    range += point.norm() / static_cast<double>(scan.points.size());
  lever_ << 1, 1, 1, range, range, range;
}

// Noise in the normals puts a little information in every direction, so the Hessian's eigenvalues alone
// cannot tell a corridor from an open road with a few poles. A weak direction is observed if surfaces really
// face it.
const std::vector<Twist>& PoseSolver::hold_unobserved(const std::vector<Tangent>& tangents,
                                                      const SweepPose& pose) {
  // Faint relief is better than a stale prediction, and worse than a fresh one.
  const double weak = (prior_.measured ? 0.02
                       : prior_.fresh  ? 0.003
                                       : 0.001) *
                      information_.topLeftCorner<3, 3>().trace();
  const Twist per_lever = lever_.cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Matrix6d> axes(per_lever.asDiagonal() * information_ *
                                                     per_lever.asDiagonal());
  const Linearisation linearisation(scan_, pose);
  held_.clear();
  for (int axis = 0; axis < 6 && axes.eigenvalues()[axis] <= weak; ++axis) {
    const Twist direction = axes.eigenvectors().col(axis).cwiseProduct(per_lever);
    // A turn about a corridor's axis moves nothing by the typical range, so turns are judged more leniently.
    const double facing = 0.5 * std::max(direction.head<3>().norm(), 0.15);
    double support = 0;
    double total = 0;
    for (std::size_t i = 0; i < tangents.size(); ++i) {
      const double weight = tangents[i].trust / tangents[i].variance;
      total += weight;
      if (std::abs(linearisation.row(i, tangents[i]).head<6>().cast<double>().dot(direction)) > facing)
        support += weight;
    }
    if (support <= (prior_.measured ? 0.03 : 0.002) * total) held_.push_back(direction);
  }
  return held_;
}

double PoseSolver::step(const std::vector<Tangent>& tangents, float kernel, SweepPose& pose) {
  const bool with_motion = prior_.continuity && !scan_.times.empty();
  System system = scan_terms(scan_, tangents, pose, kernel, with_motion);
  information_ = system.hessian.topLeftCorner<6, 6>();

  Matrix6d hold = Matrix6d::Zero();
  const double stiffness = 1 + information_.topLeftCorner<3, 3>().trace();
  for (const Twist& direction : held_) {
    const Twist scaled = direction.cwiseProduct(lever_.cwiseAbs2());
    hold += stiffness * scaled * scaled.transpose();
  }
  system.add({1, 0, 0}, log_se3(prior_.field_from_sensor.inverse() * pose.field_from_sensor), hold);
  system.add({1, 0, 0}, Twist::Zero(), 1e-5 * stiffness * precision(lever_.cwiseInverse()));  // Damping.

  Twist change;
  double moved = 0;
  if (with_motion) {
    add_continuity(*prior_.continuity, pose, system);
    const Eigen::Matrix<double, 18, 1> all = -system.hessian.llt().solve(system.gradient);
    change = all.head<6>();
    pose.motion.velocity += all.segment<6>(6);
    pose.motion.acceleration += all.tail<6>();
    moved = all.segment<6>(6).cwiseProduct(lever_).norm() * std::abs(scan_.times.front()) / 2;
  } else {
    change = -system.hessian.topLeftCorner<6, 6>().llt().solve(system.gradient.head<6>());
  }
  pose.field_from_sensor = pose.field_from_sensor * exp_se3(change);
  return moved + change.cwiseProduct(lever_).norm();
}

}  // namespace cairn
