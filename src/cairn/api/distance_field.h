#pragma once

#include <memory>
#include <span>

#include "cairn/map.h"
#include "cairn/map/neural_map.h"

namespace cairn {

/// The distance from anywhere to the surfaces of a map's main piece that its mesh would show.
class DistanceField {
 public:
  /// Throws InputError if there are none.
  explicit DistanceField(const NeuralMap& map);
  ~DistanceField();
  DistanceField(const DistanceField&) = delete;
  DistanceField& operator=(const DistanceField&) = delete;

  /// Runs on the calling thread.
  void evaluate(std::span<const api::Vector> queries, std::span<api::Distance> answers) const;

 private:
  struct Tree;

  Eigen::Vector3d centre_;  ///< The field's origin, which keeps its floats small.
  NeuralField field_;
  Eigen::AlignedBox3d reach_;  ///< In the field's frame.
  std::unique_ptr<Tree> tree_;
};

}  // namespace cairn
