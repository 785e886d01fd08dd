#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <vector>

#include "cairn/core/pose.h"

namespace cairn {

/// A sparse, symmetric system over poses, in blocks of six.
class PoseSystem {
 public:
  explicit PoseSystem(int poses) : gradient_(Eigen::VectorXd::Zero(Eigen::Index{6} * poses)) {}

  /// `row` must not be less than `column`. A reference lasts until the next call.
  Matrix6d& block(int row, int column) {
    const auto [found, added] = index_.try_emplace(std::int64_t{row} * 1000003 + column, blocks_.size());
    if (added) blocks_.push_back({row, column});
    return blocks_[found->second].value;
  }

  auto gradient(int pose) { return gradient_.segment<6>(Eigen::Index{6} * pose); }

  PoseSystem& operator+=(const PoseSystem& other);

  /// The step downhill, with the diagonal raised by the share `damping`.
  [[nodiscard]] std::optional<Eigen::VectorXd> solve(double damping) const;

 private:
  struct Block {
    int row;
    int column;
    Matrix6d value = Matrix6d::Zero();
  };

  [[nodiscard]] Eigen::VectorXi places() const;

  tsl::robin_map<std::int64_t, std::size_t> index_;
  std::vector<Block> blocks_;
  Eigen::VectorXd gradient_;
};

}  // namespace cairn
