#include "cairn/vision/pose_system.h"

#include <Eigen/Cholesky>
#include <Eigen/OrderingMethods>
#include <utility>

namespace cairn {
namespace {

using BlockLine = std::vector<std::pair<int, Matrix6d>>;

// L D L^T, a row at a time. On whole blocks, that is several times as fast as Eigen's on single numbers.
class BlockFactors {
 public:
  explicit BlockFactors(int size) : columns_(size), row_(size, Matrix6d::Zero()) {}

  // Takes the next row's blocks up to the diagonal, by column. False if the matrix is not positive.
  [[gnu::flatten]] bool add_row(const BlockLine& blocks) {
    const int k = static_cast<int>(inverses_.size());
    std::vector<bool> filled(k + 1);
    for (const auto& [j, value] : blocks) {
      row_[j] = value;
      filled[j] = true;
    }
    for (int j = 0; j < k; ++j) {
      if (!filled[j]) continue;
      const Matrix6d scaled = std::exchange(row_[j], Matrix6d::Zero());
      columns_[j].emplace_back(k, scaled * inverses_[j]);
      for (const auto& [i, lower] : columns_[j]) {
        row_[i].noalias() -= scaled * lower.transpose();
        filled[i] = true;
      }
    }
    const Eigen::LLT<Matrix6d> pivot(std::exchange(row_[k], Matrix6d::Zero()));
    inverses_.emplace_back(pivot.solve(Matrix6d::Identity()));
    return pivot.info() == Eigen::Success;
  }

  void solve(std::vector<Twist>& x) const {
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (const auto& [i, lower] : columns_[j]) x[i] -= lower * x[j];
    }
    for (std::size_t j = x.size(); j-- > 0;) {
      x[j] = inverses_[j] * x[j];
      for (const auto& [i, lower] : columns_[j]) x[j] -= lower.transpose() * x[i];
    }
  }

 private:
  std::vector<BlockLine> columns_;  // Of L, below the diagonal.
  std::vector<Matrix6d> inverses_;  // Of D's blocks.
  std::vector<Matrix6d> row_;
};

}  // namespace

PoseSystem& PoseSystem::operator+=(const PoseSystem& other) {
  for (const auto& [row, column, value] : other.blocks_) block(row, column) += value;
  gradient_ += other.gradient_;
  return *this;
}

// For each pose, its place in an order of elimination that fills few blocks.
Eigen::VectorXi PoseSystem::places() const {
  const auto poses = static_cast<int>(gradient_.size() / 6);
  std::vector<Eigen::Triplet<float>> entries;
  for (const Block& block : blocks_) entries.emplace_back(block.row, block.column, 1);
  for (int i = 0; i < poses; ++i) entries.emplace_back(i, i, 1);
  Eigen::SparseMatrix<float> pattern(poses, poses);
  pattern.setFromTriplets(entries.begin(), entries.end());
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  Eigen::AMDOrdering<int>()(pattern, order);
  return order.inverse().eval().indices();
}

std::optional<Eigen::VectorXd> PoseSystem::solve(double damping) const {
  const Eigen::VectorXi place = places();
  const auto poses = static_cast<int>(place.size());
  std::vector<BlockLine> rows(poses);
  for (int i = 0; i < poses; ++i)
    rows[i] = {{i, 1e-3 * Matrix6d::Identity()}};  // For poses that nothing holds.
  for (const auto& [row, column, value] : blocks_) {
    if (row == column) {
      Matrix6d& diagonal = rows[place[row]].front().second;
      diagonal += value;
      diagonal.diagonal() += damping * value.diagonal();
    } else if (place[row] > place[column]) {
      rows[place[row]].emplace_back(place[column], value);
    } else {
      rows[place[column]].emplace_back(place[row], value.transpose());
    }
  }
  BlockFactors factors(poses);
  for (const BlockLine& row : rows) {
    if (!factors.add_row(row)) return std::nullopt;
  }
  std::vector<Twist> placed(poses);
  for (Eigen::Index i = 0; i < poses; ++i) placed[place[i]] = -gradient_.segment<6>(6 * i);
  factors.solve(placed);
  Eigen::VectorXd step(gradient_.size());
  for (Eigen::Index i = 0; i < poses; ++i) step.segment<6>(6 * i) = placed[place[i]];
  return step.allFinite() ? std::optional(std::move(step)) : std::nullopt;
}

}  // namespace cairn
