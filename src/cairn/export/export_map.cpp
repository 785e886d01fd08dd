#include "cairn/export/export_map.h"

#include <algorithm>

#include "cairn/core/error.h"
#include "cairn/export/binary.h"
#include "cairn/export/cloud_writer.h"
#include "cairn/export/mesh_file.h"
#include "cairn/export/occupancy.h"
#include "cairn/io/map_file.h"
#include "cairn/map/upright.h"

namespace cairn {
namespace {

namespace fs = std::filesystem;

// The main piece of a saved map, upright.
class Source {
 public:
  Source(fs::path file, const ExportOptions& options, bool needs_up = false)
      : file_(std::move(file)),
        options_(options),
        map_(options.open_map ? options.open_map() : load_map(file_)),
        keyframes_(map_.main_piece()) {
    if (!has_surface() && map_.landmarks_of(keyframes_).empty())
      throw InputError("{}: the map holds no surface; run on more frames", file_.string());
    if (needs_up && !options.up && map_.from_cameras()) {
      // Rounded as it is printed, so that giving it as --up makes the same turn.
      const Eigen::Vector3d up = (find_up(map_, keyframes_) * 1e4).array().round() / 1e4 + 0.0;
      options_.up = found_up_ = {{up.x(), up.y(), up.z()}};
    }
    if (!options_.up) return;
    const Pose upright_from_map(shortest_turn_to_z(Eigen::Vector3d(options_.up->data()).stableNormalized()));
    for (Keyframe& keyframe : map_.keyframes)
      keyframe.world_from_sensor = upright_from_map * keyframe.world_from_sensor;
  }

  [[nodiscard]] bool has_surface() const {
    return std::ranges::any_of(keyframes_, [&](KeyframeId id) { return !map_.keyframes[id].points.empty(); });
  }

  [[nodiscard]] Exported write_landmarks(const fs::path& output) const {
    std::vector<Eigen::Vector3d> positions;
    std::vector<Rgb> greys;
    for (const MapLandmark* landmark : map_.landmarks_of(keyframes_)) {
      positions.push_back(map_.keyframes[landmark->seen_by.front()].world_from_sensor *
                          landmark->position.cast<double>());
      greys.push_back({landmark->grey, landmark->grey, landmark->grey});
    }
    CloudWriter cloud(output, {.coloured = true, .metric = map_.sparse.metric});
    cloud.add(positions, greys);
    cloud.finish();
    return exported(
        fmt::format("a cloud of {} landmarks{}", cloud.size(), map_.sparse.metric ? "" : " of unknown scale"),
        0);
  }

  [[nodiscard]] double mesh_resolution() const { return options_.resolution.value_or(map_.voxel_size / 2); }

  [[nodiscard]] Mesher mesher() const {
    return named([&] { return Mesher(map_, keyframes_, mesh_resolution()); });
  }

  [[nodiscard]] OccupancyGrid grid() const {
    const double resolution =
        options_.resolution.value_or(std::max(std::round(map_.voxel_size / 0.03), 1.0) / 100);
    return named([&] { return occupancy_grid(map_, keyframes_, resolution, options_.robot_height); });
  }

  void check_not_empty(std::size_t vertices) const {
    if (vertices > 0) return;
    throw InputError("{}: no surface shows at {:g} m; choose a finer --resolution", file_.string(),
                     mesh_resolution());
  }

  [[nodiscard]] Exported exported(std::string contents, double resolution) const {
    return {std::move(contents), resolution, map_.keyframes.size() - keyframes_.size(), found_up_};
  }

 private:
  template <typename Make>
  [[nodiscard]] std::invoke_result_t<Make> named(const Make& make) const {
    if (!has_surface()) {
      throw InputError(
          "{}: the map has landmarks but no surface, as after a run with one camera or --no-dense; export "
          "them as "
          "a cloud (.pcd, .ply or .las), or map with a depth or stereo camera",
          file_.string());
    }
    try {
      return make();
    } catch (const InputError& cause) {
      throw InputError("{}: {}", file_.string(), cause.what());
    }
  }

  fs::path file_;
  ExportOptions options_;
  NeuralMap map_;
  std::vector<KeyframeId> keyframes_;
  std::optional<std::array<double, 3>> found_up_;
};

void check_options(const ExportOptions& options) {
  const auto check_length = [](std::string_view flag, double metres) {
    if (!std::isfinite(metres) || metres <= 0)
      throw InputError("{} is {}; give a length in metres, above 0", flag, metres);
  };
  if (options.resolution) check_length("--resolution", *options.resolution);
  check_length("--robot-height", options.robot_height);
  if (!options.up) return;
  const Eigen::Vector3d up(options.up->data());
  if (!up.allFinite() || up.isZero(0)) throw InputError("--up is no direction; give one such as 0 0 -1");
}

void refuse_if_same(const fs::path& map_file, const fs::path& output) {
  // The output may lead through folders that are yet to be made.
  if (std::error_code absent; fs::equivalent(map_file, fs::weakly_canonical(output, absent), absent))
    throw InputError("{}: this is the map itself; choose another output", output.string());
}

Exported export_mesh(const Source& source, const fs::path& output) {
  if (!source.has_surface() && file_ending(output) == ".ply") return source.write_landmarks(output);
  const Mesher mesher = source.mesher();
  StagedFile file(output);
  const MeshSize size = file_ending(output) == ".glb" ? write_glb(mesher, file) : write_ply(mesher, file);
  source.check_not_empty(size.vertices);
  file.publish();
  return source.exported(fmt::format("a mesh of {} triangles", size.triangles), source.mesh_resolution());
}

Exported export_cloud(const Source& source, const fs::path& output) {
  if (!source.has_surface()) return source.write_landmarks(output);
  const Mesher mesher = source.mesher();
  CloudWriter cloud(output, mesher.fields());
  mesher.run([&](const MeshPiece& piece) { cloud.add(piece.own(), piece.colours, piece.classes); },
             /*painted=*/true);
  source.check_not_empty(cloud.size());
  cloud.finish();
  return source.exported(fmt::format("a cloud of {} points", cloud.size()), source.mesh_resolution());
}

Exported export_grid(const Source& source, const fs::path& yaml, const fs::path& image) {
  StagedFiles files(yaml.parent_path());
  const OccupancyGrid grid = source.grid();
  files.write(image.filename(), format_pgm(grid));
  files.write(yaml.filename(), format_map_yaml(grid, image.filename()));
  files.publish();
  return source.exported(fmt::format("a grid of {} by {} pixels ({} and {})", grid.pixels.rows(),
                                     grid.pixels.cols(), yaml.filename().string(), image.filename().string()),
                         grid.resolution);
}

}  // namespace

Exported export_map(const fs::path& map_file, const fs::path& output, const ExportOptions& options) {
  check_options(options);
  refuse_if_same(map_file, output);
  const std::string ending = file_ending(output);
  if (ending == ".ply" || ending == ".glb")
    return export_mesh({map_file, options, /*needs_up=*/ending == ".glb"}, output);
  if (ending == ".pcd" || ending == ".las") return export_cloud({map_file, options}, output);
  if (ending == ".yaml" || ending == ".yml" || ending == ".pgm") {
    const bool is_image = ending == ".pgm";
    const fs::path partner = fs::path(output).replace_extension(is_image ? ".yaml" : ".pgm");
    refuse_if_same(map_file, partner);
    return export_grid({map_file, options, /*needs_up=*/true}, is_image ? partner : output,
                       is_image ? output : partner);
  }
  throw InputError(
      "{}: the ending names no format; use .ply or .glb for a mesh, .pcd or .las for a cloud, or "
      ".yaml for an occupancy grid",
      output.string());
}

}  // namespace cairn
