#include "cairn/nn/rearrangement.h"

#include <cstring>

namespace cairn::nn {
namespace {

// Copies `count` pieces of `bytes` each, in blocks that the compiler turns into single moves.
template <std::size_t kBlock>
void copy_pieces(const std::byte* from, std::size_t from_pitch, std::byte* to, std::size_t to_pitch,
                 std::size_t bytes, int count) {
  if constexpr (kBlock > 1) {
    if (bytes % kBlock != 0) return copy_pieces<kBlock / 2>(from, from_pitch, to, to_pitch, bytes, count);
  }
  for (std::size_t at = 0; at < bytes; at += kBlock) {
    for (int i = 0; i < count; ++i) std::memcpy(to + at + i * to_pitch, from + at + i * from_pitch, kBlock);
  }
}

}  // namespace

Rearrangement::Pitch Rearrangement::cells_of(const TensorShape& shape, int side) {
  const std::size_t across = static_cast<std::size_t>(shape.channels) * side;
  return {shape.height > 1 ? across * shape.width : 0, shape.width > 1 ? across : 0};
}

void Rearrangement::copy(std::size_t from, std::size_t to, std::size_t count) {
  if (!runs_.empty() && runs_.back().from + runs_.back().count == from &&
      runs_.back().to + runs_.back().count == to) {
    runs_.back().count += count;
  } else {
    runs_.push_back({from, to, count});
  }
}

Step Rearrangement::step(const Buffer& from, const Buffer& to) const {
  return [*this, from, to] {
    const std::size_t size = from.encoding.bytes();
    for (int row = 0; row < rows_; ++row) {
      for (const Run& run : runs_) {
        copy_pieces<32>(from.data + (row * from_.down + run.from) * size, from_.across * size,
                        to.data + (row * to_.down + run.to) * size, to_.across * size, run.count * size,
                        columns_);
      }
    }
  };
}

}  // namespace cairn::nn
