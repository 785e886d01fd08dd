#include <tbb/parallel_for.h>

#include "cairn/api/bridge.h"
#include "cairn/export/export_map.h"
#include "cairn/export/mesher.h"
#include "cairn/io/file.h"
#include "cairn/io/in_file.h"
#include "cairn/io/map_file.h"

namespace cairn::api {
namespace {

constexpr std::size_t kQueriesAChunk = 512;

// Fewer are done before anyone could interrupt them, and a planner's inner loop is spared a thread.
constexpr std::size_t kQueriesWorthInterrupting = 50'000;

struct Interrupted : std::exception {};

void check_surface(const Map::State& state) {
  if (state.map.point_count() > 0) return;
  throw cairn::InputError(
      "{}: it has no surface, as after a run with one camera or with dense off; map with a LiDAR, a depth "
      "camera or a stereo pair",
      state.name.string());
}

const DistanceField& field_of(const Map::State& state) {
  check_surface(state);
  const std::lock_guard lock(state.indexing);
  if (!state.field)
    state.field = in_file(state.name, [&] { return std::make_unique<DistanceField>(state.map); });
  return *state.field;
}

}  // namespace

Map Map::load(const std::filesystem::path& path) {
  NeuralMap map = load_map(path);
  return Map(std::make_shared<State>(std::filesystem::absolute(path), std::move(map)));
}

void Map::save(const std::filesystem::path& path) const { write_file(path, serialize_map(state_->map)); }

double Map::voxel_size() const { return state_->map.voxel_size; }

std::vector<FramePose> Map::keyframes() const {
  std::vector<FramePose> poses;
  for (const KeyframeId id : state_->map.main_piece()) {
    const Keyframe& keyframe = state_->map.keyframes[id];
    poses.push_back({keyframe.frame, keyframe.stamp, to_public(keyframe.world_from_sensor)});
  }
  return poses;
}

std::vector<Vector> Map::points() const { return points_of(state_->map, state_->map.main_piece()); }

Mesh Map::mesh(std::optional<double> resolution, const WhileWaiting& while_waiting) const {
  check_surface(*state_);
  const NeuralMap& map = state_->map;
  std::atomic<bool> stop = false;
  Mesh mesh;
  const auto take = [&](const MeshPiece& piece) {
    if (stop) throw Interrupted();
    for (const Eigen::Vector3d& vertex : piece.own()) mesh.vertices.push_back(to_public(vertex));
    for (const Triangle& triangle : piece.triangles) mesh.triangles.push_back(piece.numbered(triangle));
    if (!piece.colours.empty())
      std::copy_n(piece.colours.begin(), piece.own_vertices, std::back_inserter(mesh.colours));
  };
  interruptibly(while_waiting, stop, [&] {
    in_file(state_->name, [&] {
      Mesher(map, map.main_piece(), resolution.value_or(map.voxel_size / 2)).run(take, /*painted=*/true);
    });
  });
  return mesh;
}

void Map::export_to(const std::filesystem::path& path, const ExportSettings& settings) const {
  ExportOptions options{.resolution = settings.resolution, .up = settings.up};
  options.robot_height = settings.robot_height.value_or(options.robot_height);
  options.open_map = [&] { return state_->map; };
  export_map(state_->name, path, options);
}

std::vector<Distance> Map::distances(std::span<const Vector> points,
                                     const WhileWaiting& while_waiting) const {
  const DistanceField& field = field_of(*state_);
  std::vector<Distance> answers(points.size());
  std::atomic<bool> stop = false;
  interruptibly(points.size() < kQueriesWorthInterrupting ? WhileWaiting() : while_waiting, stop, [&] {
    tbb::parallel_for(std::size_t{0}, points.size(), kQueriesAChunk, [&](std::size_t first) {
      const std::size_t count = std::min(kQueriesAChunk, points.size() - first);
      if (!stop) field.evaluate(points.subspan(first, count), std::span(answers).subspan(first, count));
    });
  });
  return answers;
}

}  // namespace cairn::api
