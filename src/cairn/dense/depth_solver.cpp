#include "cairn/dense/depth_solver.h"

#include <Eigen/Eigenvalues>

namespace cairn {
namespace {

constexpr double kWeak = 0.05;    // The mean squared cosine between the points' normals and their motion.
constexpr double kFacing = 0.25;  // A cosine that noise in a normal seldom reaches.
constexpr double kLeastSupport = 0.015;  // Of the points.
constexpr std::size_t kFewestTerms = 20;

struct Term {
  Eigen::Vector3d point;
  Twist slope;
  double distance;
  double weight;
  double inlier;  // From 0 to 1.
};

std::vector<Term> linearise(const Points& points, const std::vector<Tangent>& tangents, float kernel,
                            const Eigen::Isometry3f& field_from_camera) {
  std::vector<Term> terms;
  terms.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Tangent& tangent = tangents[i];
    if (tangent.trust == 0) continue;
    const Eigen::Vector3f normal = field_from_camera.linear().transpose() * tangent.normal;
    const Eigen::Vector3f torque = points[i].cross(normal);
    const float distance = tangent.distance_at(field_from_camera * points[i]);
    const float scale = kernel * kernel + 4 * tangent.variance;
    const float inlier = scale / (scale + distance * distance);
    terms.push_back({points[i].cast<double>(),
                     Twist{normal.x(), normal.y(), normal.z(), torque.x(), torque.y(), torque.z()}, distance,
                     inlier * inlier / tangent.variance, inlier});
  }
  return terms;
}

Matrix6d mean_displacement(const std::vector<Term>& terms) {
  Eigen::Matrix4d moments = Eigen::Matrix4d::Zero();
  for (const Term& term : terms) {
    const Eigen::Vector4d at = term.point.homogeneous();
    moments.noalias() += term.weight * at * at.transpose();
  }
  moments /= moments(3, 3);
  const Eigen::Matrix3d spread = moments.topLeftCorner<3, 3>();
  const Eigen::Matrix3d centre = hat(moments.topRightCorner<3, 1>());
  Matrix6d result;  // A little extra keeps it definite for points on a line.
  result << Eigen::Matrix3d::Identity(), -centre, centre,
      1.0001 * spread.trace() * Eigen::Matrix3d::Identity() - spread;
  return result;
}

// Sets each term's slope along one axis to zero unless it faces that motion. Returns how many do.
double keep_facing(std::vector<Term>& terms, int axis, const Twist& motion) {
  double support = 0;
  for (Term& term : terms) {
    const double travel = (motion.head<3>() + motion.tail<3>().cross(term.point)).squaredNorm();
    // Near the axis of a turn, any plane seems to face the little that it moves.
    if (term.slope[axis] * term.slope[axis] > kFacing * kFacing * std::max(travel, 0.1)) {
      support += term.inlier;
    } else {
      term.slope[axis] = 0;
    }
  }
  return support;
}

}  // namespace

DepthStep depth_step(const Points& points, const std::vector<Tangent>& tangents, float kernel,
                     const Pose& field_from_camera, const Pose& prior) {
  std::vector<Term> terms = linearise(points, tangents, kernel, field_from_camera.cast<float>());
  DepthStep step;
  if (terms.size() < kFewestTerms) return step;
  Matrix6d hessian = Matrix6d::Zero();
  double total = 0;
  for (const Term& term : terms) {
    hessian.noalias() += term.weight * term.slope * term.slope.transpose();
    total += term.weight;
  }

  // From here on, motions are measured along axes that each move a typical point by a metre.
  step.displacement = mean_displacement(terms);
  const Eigen::GeneralizedSelfAdjointEigenSolver<Matrix6d> axes(hessian / total, step.displacement);
  const Matrix6d& twist_from_axes = axes.eigenvectors();
  const Matrix6d axes_from_twist = twist_from_axes.transpose() * step.displacement;
  for (Term& term : terms) term.slope = twist_from_axes.transpose() * term.slope;
  Twist observed = Twist::Ones();
  for (int axis = 0; axis < 6 && axes.eigenvalues()[axis] < kWeak; ++axis) {
    if (keep_facing(terms, axis, twist_from_axes.col(axis)) <
        kLeastSupport * static_cast<double>(terms.size()))
      observed[axis] = 0;
  }

  hessian.setZero();
  Twist gradient = Twist::Zero();
  for (const Term& term : terms) {
    const Twist slope = term.slope.cwiseProduct(observed);
    hessian.noalias() += term.weight * slope * slope.transpose();
    gradient += term.weight * term.distance * slope;
  }
  step.information = axes_from_twist.transpose() * hessian * axes_from_twist;

  const double pull = 1e-5 * total;
  hessian.diagonal().array() += pull;
  gradient += pull * axes_from_twist * log_se3(prior.inverse() * field_from_camera);
  const Twist change = -hessian.llt().solve(gradient);
  step.change = twist_from_axes * change;
  step.moved = change.norm();
  return step;
}

}  // namespace cairn
