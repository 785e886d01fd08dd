#include <memory>

#include "cairn/core/error.h"
#include "commands.h"
#include "option_flags.h"
#include "watch.h"

namespace cairn::app {
namespace {

struct RunRequest {
  std::string input, output, map, cloud;
  OptionRequest options;
  ViewRequest view;
};

Job make_job(const RunRequest& request) {
  Job job{.input = request.input, .output = request.output, .map = request.map, .cloud = request.cloud};
  if (request.output.empty()) throw InputError("the output folder's name is empty; give one with -o");
  job.options = request.options.resolve();
  return job;
}

// Adds what `run` and `localize` share.
void add_job(CLI::App& command, const std::shared_ptr<RunRequest>& request,
             RunLog (*run)(const Job&, Observer&), int& status) {
  command.add_option("INPUT", request->input, "A recording: a folder, or one file")->required();
  command.add_option("-o,--output", request->output, "The folder for the results")
      ->required()
      ->type_name("OUT");
  command
      .add_option("--cloud", request->cloud, "Also write all points at their final poses: .pcd, .ply or .las")
      ->type_name("FILE");
  add_view_flags(command, request->view);
  add_option_flags(command, request->options);
  command.callback([request, run, &status] {
    const Job job = make_job(*request);
    status = watch_job(job, request->view, [&](Observer& observer) { return run(job, observer); });
  });
}

}  // namespace

void add_run_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<RunRequest>();
  CLI::App& command = *app.add_subcommand("run", "Track the sensor and build a map");
  command.add_option("--map", request->map, "A saved map to extend")->type_name("MAP");
  add_job(command, request, run_slam, status);
}

void add_localize_command(CLI::App& app, int& status) {
  const auto request = std::make_shared<RunRequest>();
  CLI::App& command = *app.add_subcommand("localize", "Find and track the sensor in a saved map");
  command.add_option("MAP", request->map, "A map.cairn from 'cairn run'")->required();
  add_job(command, request, run_localization, status);
}

}  // namespace cairn::app
