#pragma once

#include <tsl/robin_map.h>

#include <Eigen/Core>
#include <cstdint>

namespace cairn {

using Cell = Eigen::Array3i;

/// The cell that holds a position given in cells.
inline Cell cell_at(const Eigen::Vector3f& scaled) {
  const auto floor = [](float value) {
    const int toward_zero = static_cast<int>(value);
    return toward_zero - static_cast<int>(value < static_cast<float>(toward_zero));
  };
  return {floor(scaled.x()), floor(scaled.y()), floor(scaled.z())};
}

/// Unique within a million cells of the origin.
inline std::uint64_t cell_key(int x, int y, int z) {
  constexpr std::uint64_t kMask = (1U << 21) - 1;
  return (x & kMask) | (y & kMask) << 21 | (z & kMask) << 42;
}
inline std::uint64_t cell_key(const Cell& cell) { return cell_key(cell.x(), cell.y(), cell.z()); }

struct CellHash {
  std::size_t operator()(std::uint64_t key) const { return ((key ^ key >> 29) * 0x9E3779B97F4A7C15) >> 32; }
};

template <typename Value>
using CellMap = tsl::robin_map<std::uint64_t, Value, CellHash>;

}  // namespace cairn
