#include "cairn/graph/solver.h"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/problem.h>
#include <ceres/rotation.h>
#include <ceres/solver.h>

#include <Eigen/Cholesky>
#include <array>

namespace cairn {
namespace {

// Each unknown is a translation and a rotation vector applied to a pose as it was at the start. That keeps
// the numbers small wherever the map lies, and needs no manifold.
class EdgeError {
 public:
  EdgeError(const PoseEdge& edge, const Pose& a_from_b_at_start)
      : start_turn_(a_from_b_at_start.linear()),
        start_shift_(a_from_b_at_start.translation()),
        measured_turn_(edge.a_from_b.linear()),
        measured_shift_(edge.a_from_b.translation()),
        whiten_(edge.covariance.llt().matrixL().solve(Matrix6d::Identity())),
        log_scale_(edge.log_scale),
        scale_deviation_(std::sqrt(edge.scale_variance)) {}

  template <typename T>
  bool operator()(const T* a, const T* b, T* residual) const {
    rigid(a, b, T(1), residual);
    return true;
  }

  template <typename T>
  bool operator()(const T* a, const T* b, const T* log_scale_a, const T* log_scale_b, T* residual) const {
    rigid(a, b, exp(-*log_scale_a), residual);
    residual[6] = (*log_scale_b - *log_scale_a - log_scale_) / scale_deviation_;
    return true;
  }

 private:
  template <typename T>
  void rigid(const T* a, const T* b, const T& units_of_a, T* residual) const {
    using Vector = Eigen::Matrix<T, 3, 1>;
    const Eigen::Quaternion<T> from_a = turn(a).conjugate();
    const Eigen::Quaternion<T> from_measured = measured_turn_.conjugate().cast<T>();
    const Vector shift =
        from_a * Vector(start_turn_.cast<T>() * Vector(b) + start_shift_.cast<T>() - Vector(a));
    const Eigen::Quaternion<T> q = from_measured * from_a * start_turn_.cast<T>() * turn(b);
    Eigen::Matrix<T, 6, 1> error;
    error.template head<3>() = from_measured * Vector(shift * units_of_a - measured_shift_.cast<T>());
    ceres::QuaternionToAngleAxis(std::array{q.w(), q.x(), q.y(), q.z()}.data(), error.data() + 3);
    for (int row = 0; row < 6; ++row) {
      residual[row] = T(0);
      for (int column = 0; column <= row; ++column) residual[row] += whiten_(row, column) * error[column];
    }
  }

  template <typename T>
  static Eigen::Quaternion<T> turn(const T* change) {
    std::array<T, 4> q;
    ceres::AngleAxisToQuaternion(change + 3, q.data());
    return {q[0], q[1], q[2], q[3]};
  }

  Eigen::Quaterniond start_turn_;
  Eigen::Vector3d start_shift_;
  Eigen::Quaterniond measured_turn_;
  Eigen::Vector3d measured_shift_;
  Matrix6d whiten_;
  double log_scale_;
  double scale_deviation_;
};

ceres::LossFunction* make_loss(const PoseEdge& edge, LoopLoss loss) {
  if (edge.kind == EdgeKind::kOdometry || loss == LoopLoss::kSquared) return nullptr;
  if (loss == LoopLoss::kHuber) return new ceres::HuberLoss(1);
  return new ceres::CauchyLoss(3);
}

}  // namespace

void solve_poses(std::vector<Pose>& poses, std::vector<double>& log_scales,
                 const std::vector<const PoseEdge*>& edges, LoopLoss loss) {
  if (edges.empty()) return;
  std::vector<Twist> changes(poses.size(), Twist::Zero());
  ceres::Problem problem;
  KeyframeId lowest = edges.front()->a;
  for (const PoseEdge* edge : edges) {
    auto* error = new EdgeError(*edge, poses[edge->a].inverse() * poses[edge->b]);
    if (edge->scale_variance > 0) {
      problem.AddResidualBlock(new ceres::AutoDiffCostFunction<EdgeError, 7, 6, 6, 1, 1>(error),
                               make_loss(*edge, loss), changes[edge->a].data(), changes[edge->b].data(),
                               &log_scales[edge->a], &log_scales[edge->b]);
    } else {
      problem.AddResidualBlock(new ceres::AutoDiffCostFunction<EdgeError, 6, 6, 6>(error),
                               make_loss(*edge, loss), changes[edge->a].data(), changes[edge->b].data());
    }
    lowest = std::min({lowest, edge->a, edge->b});
  }
  problem.SetParameterBlockConstant(changes[lowest].data());
  if (problem.HasParameterBlock(&log_scales[lowest])) problem.SetParameterBlockConstant(&log_scales[lowest]);

  ceres::Solver::Options options;
  options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
  options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;
  options.initial_trust_region_radius = 1e12;  // Bending a long chain is soft, so any damping stalls it.
  options.function_tolerance = 1e-4;
  options.max_num_iterations = 30;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);

  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (changes[i].isZero(0)) continue;
    const Eigen::Vector3d turn = changes[i].tail<3>();
    poses[i] = orthonormalized(poses[i] * Eigen::Translation3d(changes[i].head<3>()) *
                               Eigen::AngleAxisd(turn.norm(), turn.normalized()));
  }
}

}  // namespace cairn
