#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "cairn/types.h"

namespace cairn::api {

/// Called some 20 times a second on a thread that waits for Cairn. It may throw, to interrupt the wait.
using WhileWaiting = std::function<void()>;

struct Mesh {
  std::vector<Vector> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Anticlockwise, seen from free space.
  std::vector<std::array<std::uint8_t, 3>> colours;     ///< Red, green and blue for each vertex, or none.
};

struct Distance {
  double distance = 0;  ///< To the nearest surface. Not a number if the query is not finite.
  Vector gradient{};

  /// Within 1.8 voxels of a surface, the neural field answers, and is negative behind it. Farther off,
  /// the distance is to the nearest neural point, and positive on both sides.
  bool in_field = false;
};

/// As the flags of `cairn export`.
struct ExportSettings {
  std::optional<double> resolution{};
  std::optional<double> robot_height{};
  std::optional<Vector> up{};
};

/// A map, which never changes. Copies share it, and any number of threads may use it.
/// Queries are in the world's frame, and leave out pieces that never met the main one.
class CAIRN_PUBLIC Map {
 public:
  struct State;
  explicit Map(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  [[nodiscard]] const State& state() const { return *state_; }

  static Map load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  /// In metres; 0 for a map of landmarks alone.
  [[nodiscard]] double voxel_size() const;
  [[nodiscard]] std::vector<FramePose> keyframes() const;

  /// The neural points, or the landmarks where there are none.
  [[nodiscard]] std::vector<Vector> points() const;

  /// The resolution is half a voxel unless given.
  [[nodiscard]] Mesh mesh(std::optional<double> resolution = {},
                          const WhileWaiting& while_waiting = {}) const;

  /// A mesh, cloud or occupancy grid, by the ending of `path`.
  void export_to(const std::filesystem::path& path, const ExportSettings& settings = {}) const;

  /// Runs on all cores. The first call builds an index.
  [[nodiscard]] std::vector<Distance> distances(std::span<const Vector> points,
                                                const WhileWaiting& while_waiting = {}) const;

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace cairn::api
