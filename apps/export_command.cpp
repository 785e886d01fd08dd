#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/info.h>

#include <memory>
#include <string>

#include "cairn/export/export_map.h"
#include "commands.h"

namespace cairn::app {
namespace {

struct ExportRequest {
  std::string map;
  std::string output;
  ExportOptions options;
  int threads = 0;
};

void export_to_file(const ExportRequest& request) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                    request.threads > 0 ? request.threads : tbb::info::default_concurrency());
  const Exported result = export_map(request.map, request.output, request.options);
  if (result.keyframes_left_out > 0) {
    fmt::print(stderr,
               "Left out {} keyframes that no loop ties to the first, because their place is unknown\n",
               result.keyframes_left_out);
  }
  if (result.found_up)
    fmt::print("Set the camera's map upright, as by --up {}\n", fmt::join(*result.found_up, " "));
  fmt::print("Wrote {}{} to {}\n", result.contents,
             result.resolution > 0 ? fmt::format(" at {:g} m", result.resolution) : "", request.output);
}

}  // namespace

void add_export_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<ExportRequest>();
  CLI::App& command =
      *app.add_subcommand("export", "Write a saved map as a mesh, a cloud or an occupancy grid");
  command.add_option("MAP", request->map, "The map.cairn of a run")->required();
  command
      .add_option(
          "-o,--output", request->output,
          "A mesh (.ply, .glb), a cloud (.pcd, .las) or a grid for Nav2 (.yaml, with a .pgm beside it)")
      ->required()
      ->type_name("FILE");
  command
      .add_option("--resolution", request->options.resolution,
                  "The side of a cell or pixel (default: half the map's voxel, or for a grid a third)")
      ->type_name("M");
  command
      .add_option("--robot-height", request->options.robot_height,
                  "For a grid: surfaces higher above the ground are no obstacle")
      ->type_name("M")
      ->capture_default_str();
  command
      .add_option("--up", request->options.up,
                  "The direction in the map that becomes z, if the sensor began tilted (a camera's grid or "
                  ".glb finds it)")
      ->type_name("X Y Z");
  command.add_option("--threads", request->threads, "0 uses every core")->check(CLI::Range(0, 1024));
  command.callback([request, &status] {
    export_to_file(*request);
    status = 0;
  });
}

}  // namespace cairn::app
