#pragma once

#include <vector>

#include "cairn/nn/primitives.h"

namespace cairn::nn {

/// Moves elements without arithmetic, by repeating one pattern over a grid of cells. Distances are in
/// elements.
class Rearrangement {
 public:
  /// From a cell to the one below it, and to the one on its right.
  struct Pitch {
    std::size_t down = 0;
    std::size_t across = 0;
  };

  /// Of cells that are squares of `side` pixels. A side of the shape that is 1 repeats, and so is broadcast.
  static Pitch cells_of(const TensorShape& shape, int side = 1);

  Rearrangement(int rows, int columns, Pitch from, Pitch to)
      : rows_(rows), columns_(columns), from_(from), to_(to) {}

  /// Adds to the pattern. Offsets count from a cell's first element.
  void copy(std::size_t from, std::size_t to, std::size_t count = 1);

  /// The buffers have one encoding.
  [[nodiscard]] Step step(const Buffer& from, const Buffer& to) const;

 private:
  struct Run {
    std::size_t from, to, count;
  };

  int rows_;
  int columns_;
  Pitch from_;
  Pitch to_;
  std::vector<Run> runs_;
};

}  // namespace cairn::nn
