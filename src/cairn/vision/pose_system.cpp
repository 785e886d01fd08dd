#include "cairn/vision/pose_system.h"

#include <Eigen/SparseCholesky>

namespace cairn {

PoseSystem& PoseSystem::operator+=(const PoseSystem& other) {
  for (const auto& [row, column, value] : other.blocks_) block(row, column) += value;
  gradient_ += other.gradient_;
  return *this;
}

std::optional<Eigen::VectorXd> PoseSystem::solve(double damping) const {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(36 * blocks_.size() + gradient_.size());
  for (const auto& [row, column, value] : blocks_) {
    for (int x = 0; x < 6; ++x) {
      for (int y = row == column ? x : 0; y < 6; ++y)
        entries.emplace_back(6 * row + y, 6 * column + x,
                             value(y, x) * (row == column && x == y ? 1 + damping : 1));
    }
  }
  for (int i = 0; i < gradient_.size(); ++i)
    entries.emplace_back(i, i, 1e-3);  // For poses that nothing holds.
  Eigen::SparseMatrix<double> hessian(gradient_.size(), gradient_.size());
  hessian.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(hessian);
  if (factors.info() != Eigen::Success) return std::nullopt;
  Eigen::VectorXd step = -factors.solve(gradient_);
  return step.allFinite() ? std::optional(std::move(step)) : std::nullopt;
}

}  // namespace cairn
