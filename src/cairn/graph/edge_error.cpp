#include "cairn/graph/edge_error.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace cairn {
namespace {

Eigen::Vector3d rotation_vector(const Eigen::Matrix3d& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

// How a rotation vector follows a small turn applied on the right of its rotation.
Eigen::Matrix3d inverse_right_jacobian(const Eigen::Vector3d& rotation) {
  const double angle = rotation.norm();
  const double bend = angle < 1e-4 ? 1.0 / 12 : (1 - angle / 2 / std::tan(angle / 2)) / (angle * angle);
  const Eigen::Matrix3d w = hat(rotation);
  return Eigen::Matrix3d::Identity() + w / 2 + bend * w * w;
}

}  // namespace

GraphNode GraphNode::changed(const Change& change) const {
  const Eigen::Vector3d turn = change.segment<3>(3);
  return {orthonormalized(pose * Eigen::Translation3d(change.head<3>()) *
                          Eigen::AngleAxisd(turn.norm(), turn.normalized())),
          log_scale + change[6]};
}

EdgeError::EdgeError(const PoseEdge& edge) : edge_(edge) {
  whiten_.topLeftCorner<6, 6>() = edge.covariance.llt().matrixL().solve(Matrix6d::Identity());
  if (edge.scale_variance > 0) whiten_(6, 6) = 1 / std::sqrt(edge.scale_variance);
}

double EdgeError::units_of(const GraphNode& a) const {
  return edge_.scale_variance > 0 ? std::exp(-a.log_scale) : 1;
}

EdgeError::Error EdgeError::operator()(const GraphNode& a, const GraphNode& b) const {
  Pose a_from_b = a.pose.inverse() * b.pose;
  a_from_b.translation() *= units_of(a);
  const Pose miss = edge_.a_from_b.inverse() * a_from_b;
  Error error;
  error << miss.translation(), rotation_vector(miss.linear()), b.log_scale - a.log_scale - edge_.log_scale;
  return whiten_ * error;
}

std::pair<EdgeError::Slope, EdgeError::Slope> EdgeError::slopes(const GraphNode& a,
                                                                const GraphNode& b) const {
  const Pose a_from_b = a.pose.inverse() * b.pose;
  const Eigen::Matrix3d measured_from_a = edge_.a_from_b.linear().transpose();
  const Eigen::Matrix3d by_shift = measured_from_a * units_of(a);
  const Eigen::Matrix3d by_turn =
      inverse_right_jacobian(rotation_vector(measured_from_a * a_from_b.linear()));

  Slope by_a = Slope::Zero();
  by_a.block<3, 3>(0, 0) = -by_shift;
  by_a.block<3, 3>(0, 3) = by_shift * hat(a_from_b.translation());
  by_a.block<3, 3>(3, 3) = -by_turn * a_from_b.linear().transpose();
  if (edge_.scale_variance > 0) by_a.block<3, 1>(0, 6) = -by_shift * a_from_b.translation();
  by_a(6, 6) = -1;

  Slope by_b = Slope::Zero();
  by_b.block<3, 3>(0, 0) = by_shift * a_from_b.linear();
  by_b.block<3, 3>(3, 3) = by_turn;
  by_b(6, 6) = 1;
  return {whiten_.lazyProduct(by_a), whiten_.lazyProduct(by_b)};
}

}  // namespace cairn
