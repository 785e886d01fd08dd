#pragma once

#include <optional>
#include <span>

#include "cairn/export/mesher.h"

namespace cairn {

/// The height of the ground, on a coarse grid: the level surfaces that connect, by small steps, to those
/// under the sensor's path. Under obstacles and across gaps it carries on from the nearest ground that was
/// seen. Up is z, and lengths are metres.
class Ground {
 public:
  Ground(const Mesher& mesher, std::span<const Eigen::Vector3d> path, double cell_size);

  [[nodiscard]] bool found() const { return !heights_.empty(); }
  [[nodiscard]] std::optional<double> height_under(const Eigen::Vector3d& point) const;

  /// The most that ground may rise from one cell to the next. Anything higher stands on it.
  [[nodiscard]] double step() const { return 0.1 + 0.25 * cell_size_; }

 private:
  struct Level {
    double height;
    double area;
  };

  [[nodiscard]] Cell cell_under(const Eigen::Vector3d& point) const;
  [[nodiscard]] std::span<const Level> levels_in(const Cell& cell) const;
  void add_level(const Eigen::Vector3d& centre, double area);
  [[nodiscard]] std::optional<double> sensor_height(std::span<const Eigen::Vector3d> path) const;
  [[nodiscard]] std::optional<double> level_near(const Cell& cell, double height, double tolerance) const;
  void spread(std::span<const Eigen::Vector3d> path, double above_ground);

  double cell_size_;
  CellMap<std::vector<Level>> levels_;  ///< Surfaces that face up: floors, but also tables and roofs.
  CellMap<double> heights_;
};

}  // namespace cairn
